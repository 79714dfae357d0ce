import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { build } from "esbuild";
import { inject } from "vitest";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** The commits that count as released. Programs written against them, and what they stored, must keep working. */
export const RELEASES = ["c68210e"];

/** Whether this clone has a release's commit. A shallow one may not, which is a failure with ROLLROOM_NO_SKIP=1. */
export function hasRelease(commit) {
  try {
    execFileSync("git", ["cat-file", "-e", commit], { cwd: root, stdio: "ignore" });
    return true;
  } catch {
    const problem = `this clone lacks commit ${commit}. Run git fetch --unshallow.`;
    if (process.env.ROLLROOM_NO_SKIP === "1") throw new Error(`Cannot test against a release: ${problem}`);
    process.stderr.write(`Skipping the tests against a release: ${problem}\n`);
    return false;
  }
}

/** A folder with the release's sources. Its bare imports, such as partysocket, resolve through `nodePaths`. */
export function checkOutRelease(commit) {
  const folder = join(inject("runFolder"), commit);
  if (existsSync(folder)) return folder;
  const scratch = mkdtempSync(`${folder}-`);
  const paths = ["core", "client-sdk", "worker", "devtools", "test/support/games.ts"];
  const archive = execFileSync("git", ["archive", commit, ...paths], { cwd: root, maxBuffer: 1 << 26 });
  execFileSync("tar", ["-x", "-C", scratch], { input: archive });
  // Another test file may have been quicker.
  if (existsSync(folder)) return folder;
  renameSync(scratch, folder);
  return folder;
}

export const nodePaths = [join(root, "node_modules")];

/** The release's own client, room, simulator and test games. */
export async function importRelease(commit) {
  const resolveDir = checkOutRelease(commit);
  const modules = [
    "client-sdk/index",
    "devtools/simulator/simulation",
    "devtools/simulator/player",
    "test/support/games",
  ];
  const contents = modules.map((path) => `export * from "./${path}.ts";`).join("\n");
  const outfile = join(mkdtempSync(`${resolveDir}-bundle-`), "index.mjs");
  await build({ stdin: { contents, resolveDir }, bundle: true, format: "esm", outfile, nodePaths, logLevel: "error" });
  return import(pathToFileURL(outfile).href);
}
