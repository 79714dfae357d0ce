import { check } from "./check.ts";
import type { Command } from "./command.ts";
import { desync } from "./desync.ts";
import { doctor } from "./doctor.ts";
import { init } from "./init.ts";
import { load } from "./load.ts";
import { replay } from "./replay.ts";
import { soak } from "./soak.ts";

export const COMMANDS: Record<string, Command> = {
  init,
  check,
  replay,
  desync,
  soak,
  load,
  doctor,
};
