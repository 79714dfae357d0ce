import { check } from "./check.ts";
import type { Command } from "./command.ts";
import { desync } from "./desync.ts";
import { replay } from "./replay.ts";
import { soak } from "./soak.ts";

export const COMMANDS: Record<string, Command> = {
  check,
  replay,
  desync,
  soak,
};
