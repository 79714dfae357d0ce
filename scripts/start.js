// `wrangler dev`, without the calls to Cloudflare that would stall it offline.
import { spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

// The manual takes longer to build than all the rest, so the demo does not wait for it.
const manual = "demo/dist/manual";
mkdirSync(manual, { recursive: true });
writeFileSync(
  `${manual}/index.html`,
  '<!doctype html><meta http-equiv="refresh" content="2">The manual is being built.',
);
const builder = spawn(process.execPath, ["scripts/manual/build.js", manual], {
  stdio: ["ignore", "ignore", "inherit"],
});
process.on("exit", () => builder.kill());

const wrangler = fileURLToPath(new URL("bin/wrangler.js", import.meta.resolve("wrangler/package.json")));
const child = spawn(process.execPath, [wrangler, "dev", ...process.argv.slice(2)], {
  stdio: "inherit",
  env: { CLOUDFLARE_CF_FETCH_ENABLED: "false", WRANGLER_SEND_METRICS: "false", ...process.env },
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
child.on("exit", (code) => process.exit(code ?? 0));
