import { availableParallelism } from "node:os";
import { cloudflareTest } from "@cloudflare/vitest-pool-workers";
import { defineConfig } from "vitest/config";
import "./scripts/build-console.js";
import { sourceAlias } from "./scripts/source-alias.ts";

// Neither the tests nor the tools that they start have any business on the network.
process.env.CLOUDFLARE_CF_FETCH_ENABLED = "false";
process.env.WRANGLER_SEND_METRICS = "false";

const workerd = cloudflareTest({
  main: "test/workerd/server.ts",
  miniflare: {
    compatibilityDate: "2026-04-26",
    durableObjects: {
      Room: { className: "Room", useSQLite: true },
      Matchmaker: { className: "Matchmaker", useSQLite: true },
    },
  },
});

/** These drive pages in a browser, in real time. `npm run check:browser` runs them, so that `npm test` stays short. */
const PAGES = [
  "test/browser/*.test.ts",
  "test/{four,eights,sumo}/page.test.ts",
  "test/records/pages.test.ts",
  "test/brawler/view.test.ts",
  "test/page/{lobby,link,embedded}.test.ts",
  "test/browser-helpers/{aim,in-chromium}.test.ts",
  "test/porting/shooter.test.ts",
];

/** These start the compiled command line, other engines, or a server with D1. `npm run check:tools` runs them. */
const TOOLS = [
  "test/{engines,wasm}/*.test.ts",
  "test/cli/{check,desync-tools}.test.ts",
  "test/records/{players,golden}.test.ts",
];

export default defineConfig({
  resolve: { alias: sourceAlias },
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // For a busy machine. Nothing waits this long unless it is broken.
    expect: { poll: { timeout: 60_000 } },
    maxConcurrency: 16,
    // Many tests wait on real time, so even two cores have room for three.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    projects: [
      {
        extends: true,
        test: {
          name: "node",
          globalSetup: "test/support/run-folder.ts",
          include: ["test/**/*.test.ts"],
          exclude: ["test/workerd/**", "test/state/**", ...PAGES, ...TOOLS],
          // Loading and warming up the library again for each file would take a third of the run.
          isolate: false,
        },
      },
      { extends: true, test: { name: "browser", globalSetup: "test/support/run-folder.ts", include: PAGES } },
      { extends: true, test: { name: "tools", globalSetup: "test/support/run-folder.ts", include: TOOLS } },
      // These replace globals and reload modules.
      { extends: true, test: { name: "state", include: ["test/state/*.test.ts"] } },
      { extends: true, plugins: [workerd], test: { name: "workerd", include: ["test/workerd/*.test.ts"] } },
    ],
  },
});
