// The Worker serves the console's page from two strings, so that an author's bundler needs no rule for it. This makes them.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const file = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));

const bundle = (name) =>
  buildSync({
    entryPoints: [file(`records/console/page/${name}`)],
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2022",
    write: false,
  }).outputFiles[0].text;

const licence = `/*! uPlot\n${readFileSync(file("node_modules/uplot/LICENSE"), "utf8")}*/\n`;
const code = `export const script = ${JSON.stringify(licence + bundle("main.ts"))};
export const style = ${JSON.stringify(bundle("style.css"))};
`;
const target = file("records/console/bundle.js");
// A server that watches the file restarts on any write.
if (!existsSync(target) || readFileSync(target, "utf8") !== code) writeFileSync(target, code);
