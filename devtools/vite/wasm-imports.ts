import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import { normalizePath, type Plugin } from "vite";
import { exportHiddenState } from "../wasm/hidden-state.ts";
import { compileInline, wasmWrapper } from "../wasm/wrapper.ts";

/** Neither Vite nor Cloudflare's plugin takes an id that ends in this for WebAssembly. */
const QUERY = "?rollroom";

/**
 * Vite bundles a package's scripts ahead of time, and leaves its `.wasm` file out. In a package that wasm-bindgen made,
 * that file imports one of the scripts, which would then run twice. So that script is left out too.
 */
const sharedGlue = {
  name: "rollroom:wasm-glue",
  resolveId(source: string, importer: string | undefined) {
    const file = importer && /^\..*_bg\.js$/.test(source) && resolve(dirname(importer), source);
    const isGlue = file && existsSync(file.replace(/js$/, "wasm"));
    return isGlue ? { id: normalizePath(file), external: "absolute" as const } : undefined;
  },
};

/** Makes one import of a `.wasm` file mean the same in the page, in the Worker and in Vitest. */
export function wasmImports(): Plugin {
  let copies: string;
  return {
    name: "rollroom:wasm",
    enforce: "pre",
    configEnvironment: () => ({ optimizeDeps: { rolldownOptions: { plugins: [sharedGlue] } } }),
    configResolved({ cacheDir }) {
      copies = `${normalizePath(cacheDir)}/rollroom-wasm`;
    },

    async resolveId(source, importer) {
      if (!source.endsWith(".wasm") || source.startsWith(copies)) return undefined;
      // With a query, so that Cloudflare's plugin does not claim it.
      return this.resolve(source + QUERY, importer);
    },

    async load(id) {
      if (!id.endsWith(`.wasm${QUERY}`)) return undefined;
      const file = id.slice(0, -QUERY.length);
      this.addWatchFile(file);
      const original = await readFile(file);
      const bytes = exportHiddenState(original);
      const { config } = this.environment;
      const isWorker = config.resolve.conditions.includes("workerd");
      if (config.consumer === "server" && !isWorker) return wasmWrapper(original, compileInline(bytes));

      // A Worker cannot compile bytes, and a page should not carry them as text, so each is given a file.
      const copy = `${copies}/${createHash("sha256").update(bytes).digest("hex").slice(0, 16)}/${basename(file)}`;
      await mkdir(dirname(copy), { recursive: true });
      await writeFile(copy, bytes, { flag: "wx" }).catch((error) => error.code === "EEXIST" || Promise.reject(error));
      const inPage = `import url from ${JSON.stringify(`${copy}?url`)};
        const module = await WebAssembly.compile(await (await fetch(url)).arrayBuffer());`;
      return wasmWrapper(original, isWorker ? `import module from ${JSON.stringify(copy)};` : inPage);
    },
  };
}
