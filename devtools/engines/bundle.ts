import { build } from "esbuild";
import { libraryFile, runningLibrary, wasmImports } from "./plugins.ts";

/** Makes one ES module, which any engine can run, of `source` and all that it imports. */
export async function bundleProgram(source: string): Promise<string> {
  const { outputFiles } = await build({
    stdin: { contents: source, resolveDir: process.cwd() },
    bundle: true,
    write: false,
    format: "esm",
    target: "es2022",
    external: ["node:*", "fs", "path", "url", "module"],
    logLevel: "silent",
    plugins: [runningLibrary({ external: false }), wasmImports()],
  });
  return outputFiles[0].text;
}

/** A program that reruns the matches with the game that `path` exports, and answers with a `Rerun`. */
export function bundleRerun(path: string, exportName: string, matches: unknown, content?: Uint8Array): Promise<string> {
  const quote = JSON.stringify;
  return bundleProgram(`
    import { ${quote(exportName)} as game } from ${quote(path)};
    import { rerun } from ${quote(libraryFile("devtools/engines/rerun"))};
    export default () => rerun(game, JSON.parse(${quote(JSON.stringify(matches))}), ${quote(content && [...content])});
  `);
}
