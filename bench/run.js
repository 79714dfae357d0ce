// Bundles the benchmarks, so that what is timed is the code that a game ships, and runs them.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import "../scripts/build-console.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const install = ["install", "--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
execFileSync("npm", install, {
  cwd: `${root}/bench/peers`,
  stdio: ["ignore", "ignore", "inherit"],
  shell: process.platform === "win32",
});

await build({
  absWorkingDir: root,
  entryPoints: {
    main: "bench/main.ts",
    contender: "bench/tick/contender.ts",
    "over-tcp": "bench/loss/over-tcp.ts",
    wire: "bench/loss/wire.ts",
  },
  outdir: "bench/dist",
  bundle: true,
  platform: "node",
  format: "esm",
  target: "es2022",
  external: ["esbuild", "miniflare", "playwright-core", "vite", "wabt", "ws"],
  define: { "process.env.NODE_ENV": '"production"' },
  logLevel: "error",
});
await import("./dist/main.js");
