import type { SeatView } from "rollroom";

export declare function loadStage(name: string): Promise<void>;
export declare function showLobby(seats: readonly SeatView[]): void;
