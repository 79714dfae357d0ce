import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { atMost, type Suite } from "../row.ts";

async function gzippedKilobytes(external: string[]): Promise<number> {
  const { outputFiles } = await build({
    stdin: {
      contents: 'export { connect, defineGame } from "./client-sdk/index.ts";',
      resolveDir: fileURLToPath(new URL("../..", import.meta.url)),
    },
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
  ];
};
