import { readdirSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vite";
import { masthead } from "./scripts/site/masthead.ts";
import { sourceAlias } from "./scripts/source-alias.ts";

const root = fileURLToPath(new URL("demo", import.meta.url));
const pages = readdirSync(root, { recursive: true, encoding: "utf8" })
  .filter((path) => basename(path) === "index.html" && !path.startsWith(`dist${sep}`))
  .map((path) => join(root, path));

export default defineConfig({
  root,
  appType: "mpa",
  plugins: [masthead()],
  resolve: { alias: sourceAlias },
  worker: { format: "es" },
  build: { target: "es2022", sourcemap: true, rolldownOptions: { input: pages } },
});
