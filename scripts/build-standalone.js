import { build } from "esbuild";

/** Writes the client, the lobby and all that they import as one module, for a page that has no bundler. */
export const buildStandalone = (outfile) =>
  build({
    entryPoints: ["client-sdk/standalone.ts"],
    outfile,
    bundle: true,
    format: "esm",
    target: "es2022",
    minify: true,
    sourcemap: true,
    logLevel: "warning",
  });
