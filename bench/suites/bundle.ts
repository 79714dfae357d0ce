import { bundleOf } from "../bundle-of.ts";
import type { Suite } from "../row.ts";

const PAGES = ["connect, defineGame", "connect, defineTurnGame", "connect, remoteGame", "connectLocal, defineGame"];

export const bundle: Suite = () =>
  Promise.all(
    PAGES.map(async (names) => ({
      name: `\`import { ${names} }\`, minified and gzipped`,
      value: (await bundleOf(names)).gzippedBytes / 1000,
      unit: "kB",
    })),
  );
