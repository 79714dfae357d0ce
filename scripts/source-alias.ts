import { fileURLToPath } from "node:url";

const source = (path: string) => fileURLToPath(new URL(`../${path}`, import.meta.url));

/** Resolves the package's own name to its sources, so that neither the demo nor the tests need a build of it. */
export const sourceAlias = [
  { find: /^rollroom$/, replacement: source("client-sdk/index.ts") },
  { find: /^rollroom\/(react|ui|wasm|phaser)$/, replacement: source("client-sdk/$1/index.ts") },
  { find: /^rollroom\/(worker|devtools|records)$/, replacement: source("$1/index.ts") },
  { find: /^rollroom\/records\/client$/, replacement: source("records/client.ts") },
];
