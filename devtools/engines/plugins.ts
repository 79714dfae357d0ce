import { readFile } from "node:fs/promises";
import { dirname, extname } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { type Loader, type Plugin, transform } from "esbuild";
import { exportHiddenState } from "../wasm/hidden-state.ts";
import { compileInline, wasmWrapper } from "../wasm/wrapper.ts";

/** One of Rollroom's own modules: TypeScript in its repository, JavaScript once installed. */
export function libraryFile(name: string): string {
  return fileURLToPath(new URL(`../../${name}${extname(import.meta.url)}`, import.meta.url));
}

export function loaderFor(path: string): Loader {
  return extname(path).replace(/^\.[cm]?/, "") as Loader;
}

/** Gives a game the copy of Rollroom that is running it, because one copy does not know another's constants. */
export function runningLibrary({ external }: { external: boolean }): Plugin {
  return {
    name: "running-library",
    setup(build) {
      build.onResolve({ filter: /^rollroom(\/(devtools|wasm|phaser))?$/ }, ({ path: name }) => {
        const path = libraryFile(
          `${name === "rollroom/devtools" ? "devtools" : name.replace("rollroom", "client-sdk")}/index`,
        );
        return external ? { path: pathToFileURL(path).href, external } : { path, sideEffects: false };
      });
    },
  };
}

/** Lets a bundled module find the files beside its source, as WebAssembly loaders do in Node. */
export function originalLocations(): Plugin {
  return {
    name: "original-locations",
    setup(build) {
      build.onLoad({ filter: /\.[cm]?[jt]s$/ }, async ({ path }) => {
        const source = await readFile(path, "utf8");
        if (!/import\.meta\.url|__dirname|__filename/.test(source)) return undefined;
        const define = {
          "import.meta.url": JSON.stringify(pathToFileURL(path).href),
          __dirname: JSON.stringify(dirname(path)),
          __filename: JSON.stringify(path),
        };
        const options = { define, loader: loaderFor(path), sourcefile: path, sourcemap: "inline" } as const;
        return { contents: (await transform(source, options)).code };
      });
    },
  };
}

/** Imports a `.wasm` file as bundlers do: its exports by name, or as in a Worker the compiled module by default. */
export function wasmImports(): Plugin {
  return {
    name: "wasm-imports",
    setup(build) {
      build.onLoad({ filter: /\.wasm$/ }, async ({ path, suffix }) => {
        const bytes = await readFile(path);
        if (suffix === "?url")
          return { contents: `data:application/wasm;base64,${bytes.toString("base64")}`, loader: "text" };
        return { contents: wasmWrapper(bytes, compileInline(exportHiddenState(bytes))), resolveDir: dirname(path) };
      });
    },
  };
}
