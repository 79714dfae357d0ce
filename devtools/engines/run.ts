import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { transform } from "esbuild";
import { libraryFile } from "./plugins.ts";
import type { ProgramName } from "./programs.ts";
import { withScratchFolder } from "./scratch.ts";

const TIME_LIMIT_MS = 300_000;
/** Tells the answer from whatever else the game prints. */
const MARK = "rollroom-answer:";

const CHROMIUM_FLAGS = [
  "--headless",
  // The sandbox cannot start in most containers, and the only page is the author's own code.
  "--no-sandbox",
  "--no-first-run",
  "--no-proxy-server",
  "--disable-gpu",
  "--disable-background-networking",
  "--disable-component-update",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** Calls the default export of `program`, an ES module, on another engine, and gives its result through JSON. */
export async function runOn(engine: ProgramName, executable: string, program: string): Promise<unknown> {
  const run = engine === "chromium" ? runInBrowser : runInShell;
  const answer = await withScratchFolder((folder) => run(executable, program, folder));
  const { value, error } = JSON.parse(answer) as { value?: unknown; error?: string };
  if (error !== undefined) throw new Error(error);
  return value;
}

const launcher = (send: string) => `
  import("./program.mjs")
    .then((program) => program.default())
    .then((value) => ({ value }), (error) => ({ error: String(error) }))
    .then((answer) => JSON.stringify(answer))
    .then((answer) => ${send});`;

async function runInShell(executable: string, program: string, folder: string): Promise<string> {
  const source = await readFile(libraryFile("devtools/engines/shell-globals"), "utf8");
  const { code: globals } = await transform(source, { loader: "ts" });
  await writeFile(join(folder, "program.mjs"), program);
  await writeFile(join(folder, "main.mjs"), `${globals}\nawait ${launcher(`print("${MARK}" + answer)`).trim()}`);
  const options = { cwd: folder, timeout: TIME_LIMIT_MS, maxBuffer: 2 ** 28 };
  const { stdout } = await promisify(execFile)(executable, ["-m", join(folder, "main.mjs")], options);
  const line = stdout.split("\n").find((line) => line.startsWith(MARK));
  if (!line) throw new Error("it exited without an answer");
  return line.slice(MARK.length);
}

async function runInBrowser(executable: string, program: string, folder: string): Promise<string> {
  const page = `<script type="module">${launcher(`fetch("/", { method: "POST", body: answer })`)}</script>`;
  const server = createServer();
  const answered = new Promise<string>((resolve) => {
    server.on("request", async (request, response) => {
      if (request.method === "POST") resolve(await text(request));
      const isProgram = request.url === "/program.mjs";
      response.setHeader("content-type", `text/${isProgram ? "javascript" : "html"}; charset=utf-8`);
      response.end(isProgram ? program : page);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  const flags = [...CHROMIUM_FLAGS, `--user-data-dir=${folder}`, url];
  // Its helper processes hold the pipe, so "close" comes only when none of them can still write to the folder.
  const browser = spawn(executable, flags, { stdio: ["ignore", "ignore", "pipe"], timeout: TIME_LIMIT_MS });
  browser.stderr.resume();
  const closed = once(browser, "close");
  try {
    return await Promise.race([answered, closed.then(() => Promise.reject(new Error("it exited without an answer")))]);
  } finally {
    browser.kill();
    server.close().closeAllConnections();
    await closed;
  }
}
