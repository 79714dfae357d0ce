// Compiles the package to dist/. Types are checked by `npm run typecheck`, so this only emits.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { fileURLToPath } from "node:url";

// `prepare` also runs after an install that left out the dev dependencies, and must not fail it.
const hasTools = ["typescript", "@types/node"].every((name) => existsSync(`node_modules/${name}`));
if (!hasTools && ["install", "ci"].includes(process.env.npm_command)) {
  console.warn('Rollroom was not built: that needs the dev dependencies. "npm install --include=dev" builds it.');
  process.exit(0);
}

const tsc = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, [tsc, "-p", "tsconfig.build.json"], { stdio: "inherit" });
await (await import("./build-standalone.js")).buildStandalone("dist/rollroom.js");
chmodSync("dist/devtools/cli/main.js", 0o755);
