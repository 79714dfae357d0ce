import { type Command, DEFAULT_GAME_FILE, type Flag, GAME_FILE } from "./command.ts";

export const COMMON_FLAGS: Record<string, Flag> = {
  json: { help: "Print the result as JSON" },
  help: { help: "Show this help" },
};

const EXIT_CODES = "Exits with 0 if all is well, 1 if a problem was found, and 2 if the command could not be run.";

export function overallHelp(commands: Record<string, Command>): string {
  return [
    "Usage: rollroom COMMAND [options]",
    `Commands:\n${columns(Object.entries(commands).map(([name, { summary }]) => [name, summary]))}`,
    `Options:\n${listFlags({ ...COMMON_FLAGS, version: { help: "Show Rollroom's version" } })}`,
    `Run "rollroom COMMAND --help" for a command's options.\n${EXIT_CODES}`,
  ].join("\n\n");
}

export function usageOf(name: string, { operands }: Command): string {
  return ["Usage: rollroom", name, ...operands, "[options]"].join(" ");
}

export function commandHelp(name: string, command: Command): string {
  const flags = listFlags({ ...command.flags, ...COMMON_FLAGS });
  const gameFile = command.operands[0] === GAME_FILE ? `\nGAME_FILE exports the game (${DEFAULT_GAME_FILE}).` : "";
  return [usageOf(name, command), `${command.summary}.${gameFile}`, `Options:\n${flags}`, EXIT_CODES].join("\n\n");
}

function listFlags(flags: Record<string, Flag>): string {
  return columns(Object.entries(flags).map(([name, { value = "", help }]) => [`--${name} ${value}`, help]));
}

function columns(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}
