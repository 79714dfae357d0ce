import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { type BuildFailure, build, formatMessages } from "esbuild";
import { messageOf, RollroomError } from "../../core/errors.ts";
import { originalLocations, runningLibrary, wasmImports } from "../engines/plugins.ts";
import { withScratchFolder } from "../engines/scratch.ts";

export interface LoadedModule {
  path: string;
  exports: Record<string, unknown>;
  /** The author's own scripts that went into it, relative to the working directory. */
  sources: string[];
}

/** Only a page needs these. A script that imports one still compiles, so that it can be scanned. */
const ASSETS = ["png", "jpg", "jpeg", "gif", "webp", "svg", "mp3", "ogg", "wav", "woff2", "glb"];

/** The file compiled, but uses a global that Node lacks. */
export class NeedsBrowser extends RollroomError {
  readonly sources: string[];

  constructor(problem: string, sources: string[], cause: unknown) {
    super("bad_game", `${problem}\nKeep the rules in a file that does not need a browser.`, { cause });
    this.sources = sources;
  }
}

/** Imports an author's TypeScript or JavaScript file. Stack traces then point into their source. */
export async function loadModule(file: string): Promise<LoadedModule> {
  const path = resolve(file);
  return withScratchFolder(async (folder) => {
    const outfile = join(folder, "module.mjs");
    const inputs = await compileModule(file, outfile);
    const sources = inputs.filter(
      (input) => /\.[cm]?[jt]sx?$/.test(input) && !/node_modules\/|^\(disabled\)/.test(input),
    );
    process.setSourceMapsEnabled(true);
    try {
      return { path, exports: await import(pathToFileURL(outfile).href), sources };
    } catch (cause) {
      const problem = `Loading ${file} failed: ${messageOf(cause)}`;
      if (cause instanceof ReferenceError) throw new NeedsBrowser(problem, sources, cause);
      throw new RollroomError("bad_game", problem, { cause });
    }
  });
}

/** Bundles a file for Node, and lists the files that went into it. */
export async function compileModule(file: string, outfile: string): Promise<string[]> {
  const path = resolve(file);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile()) {
    throw new RollroomError("bad_option", `There is no file ${file}.`);
  }
  try {
    const { metafile } = await build({
      entryPoints: [path],
      outfile,
      bundle: true,
      platform: "node",
      format: "esm",
      target: "es2022",
      mainFields: ["module", "main"],
      sourcemap: "inline",
      sourcesContent: false,
      metafile: true,
      logLevel: "silent",
      loader: Object.fromEntries(ASSETS.map((extension) => [`.${extension}`, "empty"])),
      // CommonJS packages require Node's own modules.
      banner: { js: `const require = process.getBuiltinModule("module").createRequire(${JSON.stringify(path)});` },
      plugins: [runningLibrary({ external: true }), wasmImports(), originalLocations()],
    });
    return Object.keys(metafile.inputs);
  } catch (cause) {
    const { errors } = cause as Partial<BuildFailure>;
    const problems = errors ? (await formatMessages(errors, { kind: "error" })).join("") : messageOf(cause);
    throw new RollroomError("bad_game", `${file} does not compile.\n${problems.trimEnd()}`, { cause });
  }
}

/** What `--script` names: its default export, or else all of its exports. */
export async function loadScript(file: string | undefined): Promise<unknown> {
  const exports = file ? (await loadModule(file)).exports : {};
  return exports.default ?? exports;
}
