import type { Effects } from "../rules/index.ts";

export type BrawlerEffect = {
  [Type in keyof Effects]: { id: number; type: Type; data: Effects[Type]; frame: number; age: number };
}[keyof Effects];
