import type { Client, Types } from "rollroom";
import type { game } from "./game.ts";

export { game } from "./game.ts";

type T = Types<typeof game>;

export declare const client: Client<T>;
export declare const url: string;
export declare const room: string;
export declare const signal: AbortSignal;
