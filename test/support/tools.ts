import { findProgram, PROGRAMS, type ProgramName } from "../../devtools/engines/programs.ts";

/**
 * The path of a program that some tests need, as in `test.skipIf(!chromium)`. A missing one is announced, or with
 * ROLLROOM_NO_SKIP=1 is a failure, so that CI cannot pass by skipping.
 */
export function findTool(name: ProgramName, neededFor: string): string | undefined {
  const path = findProgram(name);
  if (path) return path;
  const problem = `${name} was not found. Install it, or set ${PROGRAMS[name].variable} to its path.`;
  if (process.env.ROLLROOM_NO_SKIP === "1") throw new Error(`Cannot test ${neededFor}: ${problem}`);
  process.stderr.write(`Skipping ${neededFor}: ${problem}\n`);
  return undefined;
}
