import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

/** An author's folder, with Rollroom compiled by tsc in its node_modules and none of Rollroom's sources. */
export async function createProject() {
  const folder = mkdtempSync(join(tmpdir(), "rollroom-test-"));
  const installed = join(folder, "node_modules/rollroom");
  const write = (name, contents) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  };

  const config = {
    extends: resolve("tsconfig.json"),
    compilerOptions: { noEmit: false, noCheck: true, types: [], rootDir: resolve("."), outDir: "dist" },
    include: ["client-sdk/index.ts", "client-sdk/wasm", "devtools"].map((path) => resolve(path)),
  };
  write("node_modules/rollroom/tsconfig.json", JSON.stringify(config));
  await promisify(execFile)(process.execPath, ["node_modules/typescript/bin/tsc", "-p", installed]);
  copyFileSync("package.json", join(installed, "package.json"));
  symlinkSync(resolve("node_modules"), join(installed, "node_modules"), "junction");

  const main = join(installed, "dist/devtools/cli/main.js");
  return { folder, write, rollroom: (line, env) => runNode([main, ...line.split(" ").filter(Boolean)], folder, env) };
}

export function runNode(args, cwd, env) {
  return new Promise((done) => {
    execFile(process.execPath, args, { cwd, env: { ...process.env, ...env } }, (error, stdout, stderr) =>
      done({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}
