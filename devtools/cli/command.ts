import { RollroomError } from "../../core/errors.ts";

/** As a command's first operand, it is the file of the rules. `run` is given the default if it is left out. */
export const GAME_FILE = "[GAME_FILE]";
/** Where `rollroom init` puts the rules. */
export const DEFAULT_GAME_FILE = "src/game.ts";

export interface Flag {
  /** What the help calls the flag's value, such as `N`. A flag without one is a switch. */
  value?: string;
  help: string;
}

export interface Invocation<Flags extends Record<string, Flag> = Record<string, Flag>> {
  operands: string[];
  flags: { [Name in keyof Flags]?: Flags[Name] extends { value: string } ? string : boolean };
  /** Says on stderr how far a long run is. Call it as often as you like. */
  progress(message: string): void;
}

export interface Outcome {
  /** False exits with 1. */
  ok: boolean;
  text: string;
  /** What `--json` prints beside `ok`. */
  data: object;
}

/** To exit with 2, for a request that cannot be carried out, `run` throws a `RollroomError`. */
export interface Command<Flags extends Record<string, Flag> = Record<string, Flag>> {
  summary: string;
  /** Their names in the help. One in [brackets] may be left out, and one that ends in ... may be repeated. */
  operands: string[];
  flags: Flags;
  run(invocation: Invocation<Flags>): Promise<Outcome>;
}

export function defineCommand<Flags extends Record<string, Flag>>(command: Command<Flags>): Command {
  return command as unknown as Command;
}

export function integerFlag(name: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^\d+$/.test(text)) throw new RollroomError("bad_option", `--${name} must be a whole number, not "${text}".`);
  return Number(text);
}

export function jsonFlag(name: string, text: string | undefined): unknown {
  try {
    return text === undefined ? undefined : JSON.parse(text.trim());
  } catch {
    throw new RollroomError("bad_option", `--${name} must be JSON, as in --${name} '{"key": 1}', not ${text}.`);
  }
}
