import { relative, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build, type Rolldown } from "vite";

const PAGE = "\0page";

/** Bundles these exports of the SDK with Vite, as the starter does. It must run in the repository's root. */
export async function bundleOf(names: string) {
  const page = `import { ${names} } from ${JSON.stringify(resolve("client-sdk/index.ts"))}; console.log(${names});`;
  const { output } = (await build({
    configFile: false,
    logLevel: "silent",
    plugins: [
      { name: "page", resolveId: (id) => (id === PAGE ? id : null), load: (id) => (id === PAGE ? page : null) },
    ],
    build: { write: false, target: "es2022", modulePreload: false, rolldownOptions: { input: PAGE } },
  })) as Rolldown.RolldownOutput;
  const [entry] = output;
  // A chunk that is imported only on demand costs a page that never asks for it nothing.
  const chunks = output.filter(({ fileName }) => [entry.fileName, ...entry.imports].includes(fileName));
  const loaded = chunks as Rolldown.OutputChunk[];
  return {
    gzippedBytes: loaded.reduce((sum, { code }) => sum + gzipSync(code, { level: 9 }).length, 0),
    /** The source files of which some code is left. */
    files: loaded
      .flatMap(({ modules }) => Object.entries(modules))
      .flatMap(([path, { renderedLength }]) => (renderedLength > 0 ? relative(".", path) : [])),
  };
}
