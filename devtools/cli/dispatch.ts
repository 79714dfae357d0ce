import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { parseArgs } from "node:util";
import { messageOf, RollroomError } from "../../core/errors.ts";
import { type Command, DEFAULT_GAME_FILE, GAME_FILE, type Invocation, type Outcome } from "./command.ts";
import { COMMANDS } from "./commands.ts";
import { COMMON_FLAGS, commandHelp, overallHelp, usageOf } from "./help.ts";

/** Carries out a command line. */
export async function dispatch(words: string[], progress: Invocation["progress"]): Promise<Outcome> {
  const [name] = words.filter((word) => word !== "--json");
  if (name === "--help" || name === "-h") return help(overallHelp(COMMANDS));
  if (name === "--version") {
    const { version } = createRequire(import.meta.url)("rollroom/package.json");
    return { ok: true, text: version, data: { version } };
  }
  if (!Object.hasOwn(COMMANDS, name)) {
    const problem = name === undefined ? "Name a command." : `There is no command "${name}".`;
    throw new RollroomError("bad_option", `${problem}\n\n${overallHelp(COMMANDS)}`);
  }

  const command = COMMANDS[name];
  const rest = words.toSpliced(words.indexOf(name), 1);
  if (rest.includes("--help") || rest.includes("-h")) return help(commandHelp(name, command));
  return command.run({ ...parse(name, command, rest), progress });
}

const help = (text: string): Outcome => ({ ok: true, text, data: { help: text } });

function parse(name: string, command: Command, args: string[]): Omit<Invocation, "progress"> {
  const misuse = (problem: string) =>
    new RollroomError("bad_option", `${problem}\n${usageOf(name, command)}\nSee "rollroom ${name} --help".`);
  const flags = Object.entries({ ...command.flags, ...COMMON_FLAGS });
  const options = Object.fromEntries(
    flags.map(([flag, { value }]) => [flag, { type: value ? "string" : "boolean" } as const]),
  );
  let parsed: { positionals: string[]; values: object };
  try {
    parsed = parseArgs({ args, options, allowPositionals: true });
  } catch (error) {
    // Node's further sentences are about operands that start with a dash.
    throw misuse(messageOf(error).replace(/(?<=\.)\s.*/s, ""));
  }
  const { positionals } = parsed;
  // A replay, a report and a recording all end in .rollroom, so none is mistaken for the rules.
  const omitsGame = command.operands[0] === GAME_FILE && (positionals[0]?.endsWith(".rollroom") ?? true);
  const operands = omitsGame ? [DEFAULT_GAME_FILE, ...positionals] : positionals;
  const missing = command.operands.slice(operands.length).find((operand) => !operand.startsWith("["));
  if (missing) throw misuse(`${missing} is missing.`);
  const takesMany = command.operands.at(-1)?.endsWith("...");
  if (!takesMany && operands.length > command.operands.length)
    throw misuse(`"${operands.at(-1)}" is one argument too many.`);
  if (omitsGame && !existsSync(DEFAULT_GAME_FILE))
    throw misuse(`There is no ${DEFAULT_GAME_FILE} in ${process.cwd()}. Name the file that exports your game.`);
  return { operands, flags: parsed.values as Invocation["flags"] };
}
