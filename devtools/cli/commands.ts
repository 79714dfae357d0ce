import { check } from "./check.ts";
import type { Command } from "./command.ts";
import { desync } from "./desync.ts";
import { doctor } from "./doctor.ts";
import { init } from "./init.ts";
import { load } from "./load.ts";
import { replay } from "./replay.ts";
import { soak } from "./soak.ts";
import { test } from "./test.ts";

export const COMMANDS: Record<string, Command> = {
  init,
  check,
  test,
  replay,
  desync,
  soak,
  load,
  doctor,
};
