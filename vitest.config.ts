import { availableParallelism } from "node:os";
import { cloudflareTest } from "@cloudflare/vitest-pool-workers";
import { defineConfig } from "vitest/config";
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

/** These play the demo's games in a browser, in real time. `npm run check:demo` runs them, so that `npm test` stays short. */
const DEMO_PAGES = ["test/browser/{fight,firefox,lab,site}.test.ts", "test/{four,eights,sumo}/page.test.ts"];

export default defineConfig({
  resolve: { alias: sourceAlias },
  test: {
    testTimeout: 120_000,
    hookTimeout: 120_000,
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
          exclude: ["test/workerd/**", "test/state/**", ...DEMO_PAGES],
          // Loading and warming up the library again for each file would take a third of the run.
          isolate: false,
        },
      },
      { extends: true, test: { name: "demo", globalSetup: "test/support/run-folder.ts", include: DEMO_PAGES } },
      // These replace globals and reload modules.
      { extends: true, test: { name: "state", include: ["test/state/*.test.ts"] } },
      { extends: true, plugins: [workerd], test: { name: "workerd", include: ["test/workerd/*.test.ts"] } },
    ],
  },
});
