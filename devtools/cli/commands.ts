import { check } from "./check.ts";
import type { Command } from "./command.ts";

export const COMMANDS: Record<string, Command> = {
  check,
};
