import type { Effect } from "rollroom";
import type { Effects } from "../rules/index.ts";

export type BrawlerEffect = Effect<Effects>;
