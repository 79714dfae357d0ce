import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const START_MS = 120_000;

/** An author's environment: no variable or program of this checkout's, and no call to Cloudflare. */
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_[a-z]|VITEST|NODE_ENV)/.test(name))),
  PATH: process.env.PATH?.replace(/[^:]*node_modules\/\.bin:/g, ""),
  CLOUDFLARE_CF_FETCH_ENABLED: "false",
  WRANGLER_SEND_METRICS: "false",
  NO_COLOR: "1",
};

/** A folder that has a Node installed beside it, in "node", runs on that one. */
function envOf(cwd: string) {
  const bin = join(cwd, "../node/bin");
  return existsSync(bin) ? { ...env, PATH: bin + delimiter + env.PATH } : env;
}

/** Resolves with what a program printed, and rejects with it if the program fails. */
export function run(cwd: string, program: string, ...args: string[]): Promise<string> {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env: envOf(cwd) }, (error, stdout, stderr) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout + stderr),
    );
  });
}

/** Runs Vite or wrangler through npm, and resolves once it has said where it listens. */
export async function start(cwd: string, ...args: string[]) {
  // In a process group of its own, so that `stop` reaches wrangler and workerd too.
  const child = spawn("npm", args, { cwd, env: envOf(cwd), detached: true });
  const exited = once(child, "close");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (log += chunk));

  async function stop() {
    if (child.exitCode === null) process.kill(-(child.pid as number));
    await exited;
  }
  const ready = /(?:Ready on|Local:) +(http:\/\/[^\s/]+)/;
  const deadline = Date.now() + START_MS;
  while (!ready.test(log)) {
    await sleep(100);
    if (child.exitCode === null && Date.now() < deadline) continue;
    await stop();
    throw new Error(`The server did not start:\n${log}`);
  }
  return { url: log.match(ready)?.[1] as string, log: () => log, stop };
}

/** Writes a template into `project` with the Rollroom that `from` has, and installs it with any further packages. */
export async function installTemplate(from: string, project: string, template: string, ...packages: string[]) {
  await run(from, "npx", "--no", "--", "rollroom", "init", project, "--template", template);
  await run(project, "npm", "install", "--engine-strict", ...packages);
}
