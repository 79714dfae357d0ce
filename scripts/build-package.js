// Compiles the package to dist/. Types are checked by `npm run typecheck`, so this only emits.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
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

// Records carries its console's page and its rating library with it, so that no other game has to install them.
await import("./build-console.js");
const { build } = await import("esbuild");
const bundled = { bundle: true, format: "esm", sourcemap: true, outbase: ".", outdir: "dist" };
const licences = ["openskill", "ramda", "sort-unwind", "@stdlib/math-base-special-erf"].map((name) => {
  const file = readdirSync(`node_modules/${name}`).find((found) => /^licen[cs]e/i.test(found));
  return `/*! ${name}\n${readFileSync(`node_modules/${name}/${file}`, "utf8").replaceAll("*/", "")}*/`;
});
await build({ ...bundled, entryPoints: ["records/console/bundle.js"] });
await build({ ...bundled, entryPoints: ["records/openskill.ts"], banner: { js: licences.join("\n") } });
