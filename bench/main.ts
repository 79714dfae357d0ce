import { fork } from "node:child_process";
import { once } from "node:events";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { messageOf, requireOneOf } from "../core/errors.ts";
import { type Row, toMarkdown } from "./row.ts";
import { SUITES } from "./suites/index.ts";
import { loadTraces } from "./traces.ts";

const USAGE = "npm run bench -- [--json] [--traces DIR] [--only NAME]...";

function readFlags() {
  try {
    const { values } = parseArgs({
      options: { json: { type: "boolean" }, traces: { type: "string" }, only: { type: "string", multiple: true } },
    });
    const all = Object.keys(SUITES);
    const names = values.only?.map((name) => requireOneOf("bad_option", "--only", name, all)) ?? all;
    // A wrong folder is better found now than after minutes.
    if (values.traces !== undefined && !process.send) loadTraces(values.traces);
    return { ...values, names };
  } catch (error) {
    console.error(`${messageOf(error)}\nUsage: ${USAGE}`);
    process.exit(2);
  }
}

/** Each suite has a process to itself, so that none is timed on code that another has trained. */
async function runApart(name: string, traces: string | undefined): Promise<Row[] | undefined> {
  const args = ["--only", name, ...(traces === undefined ? [] : ["--traces", traces])];
  const child = fork(new URL(import.meta.url), args, { execArgv: ["--expose-gc"], serialization: "advanced" });
  let rows: Row[] | undefined;
  child.on("message", (message) => {
    rows = message as Row[];
  });
  await once(child, "close");
  return rows;
}

const { names, json, traces } = readFlags();
if (process.send) {
  process.send(await SUITES[names[0]]({ traces }), () => process.exit());
} else {
  const machine = `Node ${process.versions.node} on ${process.platform}, ${cpus().length} cores of ${cpus()[0]?.model}`;
  const suites: Record<string, Row[]> = {};
  if (!json) console.log(machine);
  for (const name of names) {
    const rows = await runApart(name, traces);
    if (!rows) {
      console.error(`The suite "${name}" failed.`);
      process.exitCode = 1;
    } else if (json) suites[name] = rows;
    else console.log(`\n### ${name}\n\n${toMarkdown(rows)}`);
  }
  if (json) console.log(JSON.stringify({ machine, suites }, null, 2));
}
