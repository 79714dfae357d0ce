import type { Effect } from "rollroom";

export declare function playSound(effect: Effect): void;
export declare function offerDownload(file: Blob, name: string): void;
