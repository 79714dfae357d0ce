// Builds the manual's site into the folder that is given. It is built again only if a page or its settings have changed.
import { cpSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../..", import.meta.url));
const here = join(root, "scripts/manual");
const built = join(root, "node_modules/.cache/manual");
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file));

const inputs = [join(root, "CHANGELOG.md"), ...filesIn(join(root, "docs")), ...filesIn(join(here, ".vitepress/theme"))];
const lastChange = Math.max(...[...inputs, join(here, ".vitepress/config.ts")].map(changedAt));
// The icon is the last file that a build writes.
if (changedAt(join(built, "icon.svg")) < lastChange) await (await import("vitepress")).build(here, { outDir: built });
cpSync(built, process.argv[2], { recursive: true });
