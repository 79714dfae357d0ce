#!/usr/bin/env node
import { Console } from "node:console";
import { messageOf, RollroomError } from "../../core/errors.ts";
import { dispatch } from "./dispatch.ts";
import { createProgress } from "./progress.ts";

const words = process.argv.slice(2);
const asJson = words.includes("--json");
const progress = createProgress();

// What a game logs must not mix with the result.
globalThis.console = new Console(process.stderr);

/** Exits by force, because a game may have left a timer running. */
function finish(exitCode: number, data: object, text: string): void {
  progress.clear();
  const stream = exitCode === 2 && !asJson ? process.stderr : process.stdout;
  const output = asJson ? JSON.stringify({ ok: exitCode === 0, ...data }, undefined, 2) : text;
  stream.write(`${output}\n`, () => process.exit(exitCode));
}

try {
  const { ok, data, text } = await dispatch(words, progress.show);
  finish(ok ? 0 : 1, data, text);
} catch (error) {
  const expected = error instanceof RollroomError;
  const message = messageOf(error);
  const text = !expected && error instanceof Error ? (error.stack ?? message) : message;
  finish(2, { error: { code: expected ? error.code : "internal", message } }, text);
}
