import { gzipSync } from "node:zlib";
import { build } from "esbuild";

/** Bundles these exports of the SDK as a page would. It must run in the repository's root. */
export async function bundleOf(names: string, external: string[] = []) {
  const { outputFiles, metafile } = await build({
    stdin: { contents: `export { ${names} } from "./client-sdk/index.ts";`, resolveDir: process.cwd() },
    bundle: true,
    minify: true,
    write: false,
    metafile: true,
    format: "esm",
    target: "es2022",
    external,
  });
  const [{ inputs }] = Object.values(metafile.outputs);
  return {
    gzippedBytes: gzipSync(outputFiles[0].contents, { level: 9 }).length,
    /** The source files of which some code is left, each with its minified bytes. */
    files: new Map(
      Object.entries(inputs).flatMap(([path, { bytesInOutput }]) =>
        bytesInOutput > 0 ? [[path, bytesInOutput] as const] : [],
      ),
    ),
  };
}
