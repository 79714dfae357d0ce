import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { atMost, type Suite } from "../row.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));

async function gzippedKilobytes(external: string[]): Promise<number> {
  const { outputFiles } = await build({
    absWorkingDir: root,
    stdin: { contents: 'export { connect, defineGame } from "./client-sdk/index.ts";', resolveDir: root },
    bundle: true,
    minify: true,
    write: false,
    format: "esm",
    target: "es2022",
    external,
  });
  return gzipSync(outputFiles[0].contents, { level: 9 }).length / 1000;
}

export const bundle: Suite = async () => {
  const whole = await gzippedKilobytes([]);
  return [
    atMost(18, { name: "`import { connect, defineGame }`, minified and gzipped", value: whole, unit: "kB" }),
    { name: "Of which partysocket", value: whole - (await gzippedKilobytes(["partysocket"])), unit: "kB" },
    {
      name: "Of which saving, hashing and encoding states",
      value: whole - (await gzippedKilobytes(["./core/state/*"])),
      unit: "kB",
    },
  ];
};
