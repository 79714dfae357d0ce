import { AsyncLocalStorage } from "node:async_hooks";
import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { Miniflare } from "miniflare";

export { startProxy } from "./proxy.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));

export interface ServerOptions {
  /** A Worker's entry file, absolute or from the repository's root. By default the demo's. */
  entry?: string;
  /** A folder to serve as static files, such as `buildDemo` gives. */
  assets?: string;
  /** Where the objects are stored. By default a temporary folder, which lasts until `stop`. */
  storage?: string;
  /** Becomes the variable ROLLROOM_SETTINGS. */
  settings?: Record<string, unknown>;
  /** The address to listen on. By default loopback. */
  host?: string;
  /** The Worker's other variables. */
  variables?: Record<string, string>;
}

/** Real workerd on loopback, running a server that is bundled from the sources. */
export async function startServer(options: ServerOptions = {}) {
  const { entry = "demo/server.ts", assets, storage, settings = {}, host = "127.0.0.1" } = options;
  const script = await bundle(entry);
  const folder = storage ?? mkdtempSync(join(tmpdir(), "rollroom-storage-"));
  const log: string[] = [];

  async function launch(port: number, variables = options.variables) {
    const children: ChildProcess[] = [];
    const miniflare = spawned.run(
      children,
      () =>
        new Miniflare({
          host,
          port,
          cf: false,
          modules: [{ type: "ESModule", path: "server.js", contents: script }],
          compatibilityDate: "2026-04-26",
          bindings: { ...variables, ROLLROOM_SETTINGS: JSON.stringify(settings) },
          durableObjects: {
            Room: { className: "Room", useSQLite: true },
            Matchmaker: { className: "Matchmaker", useSQLite: true },
          },
          durableObjectsPersist: folder,
          d1Databases: script.includes("RECORDS") ? ["RECORDS"] : [],
          d1Persist: folder,
          assets: assets
            ? { directory: assets, binding: "ASSETS", routerConfig: { has_user_worker: true } }
            : undefined,
          handleRuntimeStdio(...streams: NodeJS.ReadableStream[]) {
            for (const stream of streams) stream.on("data", (chunk) => log.push(String(chunk)));
          },
        }),
    );
    const address = await miniflare.ready;
    const workerd = children.find(({ spawnfile }) => spawnfile.includes("workerd"));
    if (!workerd) throw new Error("Miniflare started no workerd.");
    return { miniflare, workerd, port: Number(address.port) };
  }

  let running: Awaited<ReturnType<typeof launch>> | undefined = await launch(0);
  const { port } = running;

  /** SIGKILL: nothing is flushed, and no socket is closed in good order. */
  async function kill(): Promise<void> {
    if (!running) return;
    const { workerd, miniflare } = running;
    running = undefined;
    if (workerd.kill("SIGKILL")) await once(workerd, "exit");
    await miniflare.dispose();
  }

  return {
    url: `http://127.0.0.1:${port}`,
    port,
    storage: folder,
    get pid() {
      return running?.workerd.pid;
    },
    /** All that the server has printed. */
    get log() {
      return log.join("");
    },
    /** The D1 database of a server with records. It lasts until the next `kill`. */
    database: () => (running as NonNullable<typeof running>).miniflare.getD1Database("RECORDS"),
    kill,
    /** Kills it if it runs, and resolves once it listens again on the same port, with the same storage. */
    async restart(variables?: Record<string, string>): Promise<void> {
      await kill();
      running = await launch(port, variables);
    },
    async stop(): Promise<void> {
      await kill();
      if (!storage) rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** Builds the demo's pages into a temporary folder, which goes when the process does. */
export async function buildDemo(): Promise<string> {
  const outDir = mkdtempSync(join(tmpdir(), "rollroom-demo-"));
  process.once("exit", () => rmSync(outDir, { recursive: true, force: true }));
  const vite = await import("vite");
  await vite.build({ configFile: join(root, "vite.config.ts"), logLevel: "error", build: { outDir } });
  return outDir;
}

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    tsconfig: "tsconfig.json",
    bundle: true,
    write: false,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    external: ["cloudflare:*"],
  });
  return outputFiles[0].text;
}

// Miniflare keeps its child process to itself, but Node announces each one that is spawned.
const spawned = new AsyncLocalStorage<ChildProcess[]>();
subscribe("child_process", (message) => spawned.getStore()?.push((message as { process: ChildProcess }).process));
