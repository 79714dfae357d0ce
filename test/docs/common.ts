import type { Client, Controls, Types } from "rollroom";
import type { game } from "./game.ts";

export { test } from "vitest";
export { game } from "./game.ts";

type T = Types<typeof game>;

export declare const client: Client<T>;
export declare const controls: Controls<T["input"]>;
export declare const url: string;
export declare const room: string;
export declare const signal: AbortSignal;
export declare function draw(state: unknown, ...more: unknown[]): void;
export declare function render(state: unknown): void;
