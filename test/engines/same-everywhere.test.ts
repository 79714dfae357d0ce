import { resolve } from "node:path";
import { Miniflare } from "miniflare";
import { beforeAll, describe, expect, test } from "vitest";
import { createBot } from "../../demo/brawler/bot.ts";
import { brawler } from "../../demo/brawler/rules/index.ts";
import { bundleProgram, bundleRerun } from "../../devtools/engines/bundle.ts";
import { runOn } from "../../devtools/engines/run.ts";
import { syncTest } from "../../devtools/index.ts";
import { game as shooter } from "../../docs/porting/after/game.ts";
import { findTool } from "../support/tools.ts";

const FRAMES = 10_000;

/** Stored replays depend on every bit of `math`: these may never change. */
const MATH_HASHES = {
  acos: 2384132737,
  acosh: 4127865550,
  asin: 2806597403,
  asinh: 2521124925,
  atan: 1982265282,
  atan2: 817490647,
  atanh: 4096458370,
  cbrt: 2542276417,
  cos: 3786930217,
  cosh: 1658802207,
  exp: 1674308005,
  expm1: 3323506310,
  hypot: 3962598733,
  log: 189705480,
  log10: 2196244656,
  log1p: 843084731,
  log2: 2999234570,
  pow: 3179971519,
  sin: 2174614823,
  sinh: 348011283,
  sqrt: 3311750541,
  tan: 3104221474,
  tanh: 2493203926,
};

async function runInWorkerd(program) {
  const main = `import run from "./program.mjs"; export default { fetch: async () => Response.json(await run()) };`;
  const worker = new Miniflare({
    cf: false,
    compatibilityDate: "2026-04-26",
    modules: [
      { type: "ESModule", path: "main.mjs", contents: main },
      { type: "ESModule", path: "program.mjs", contents: program },
    ],
  });
  try {
    return await (await worker.dispatchFetch("http://localhost/")).json();
  } finally {
    await worker.dispose();
  }
}

async function runInNode(program) {
  const source = `data:text/javascript;base64,${Buffer.from(program).toString("base64")}`;
  return (await import(source)).default();
}

const ENGINES = [
  { name: "node", run: runInNode },
  { name: "workerd", run: runInWorkerd },
  ...["chromium", "jsc", "gjs"].map((name) => {
    const path = findTool(name, `the comparison with ${name}`);
    return { name, run: path && ((program) => runOn(name, path, program)) };
  }),
];

describe("math over 200,000 arguments a function", () => {
  const nativeHashes = new Set();

  test.for(ENGINES)("has the same hashes in $name", async ({ run }, { skip }) => {
    skip(!run);
    const { ours, native } = await run(await bundleProgram(`export { default } from "./test/engines/math-hashes.ts"`));
    expect(ours).toEqual(MATH_HASHES);
    nativeHashes.add(JSON.stringify(native));
  });

  test.skipIf(ENGINES.some(({ run }) => !run))("tells the engines apart when it is their own Math", () => {
    expect(nativeHashes.size).toBeGreaterThan(1);
  });
});

describe("a brawler log of 10,000 frames", () => {
  let matches = [];
  const seen = { fighting: 0, hurt: 0, shots: 0 };
  const rerunOf = (matches) => bundleRerun(resolve("demo/brawler/rules/index.ts"), "brawler", matches);

  beforeAll(async () => {
    const bots = [0, 1, 2, 3].map((seat) => createBot(seat, 1));
    const input = (_frame, seat, state) => {
      if (seat === 0) {
        seen.fighting += state.phase === "fight";
        seen.hurt += state.fighters.some(({ damage }) => damage > 0);
        seen.shots += state.shots.length > 0;
      }
      return bots[seat](state);
    };
    ({ matches } = await syncTest(brawler, { frames: FRAMES, rollback: 1, input, options: { stocks: 2 } }));
  }, 120_000);

  test("is real play, to the end of a match and on into the next", () => {
    expect(matches[0].ended).toBe(true);
    expect(seen.fighting).toBeGreaterThan(0.85 * FRAMES);
    expect(seen.hurt).toBeGreaterThan(0.7 * FRAMES);
    expect(seen.shots).toBeGreaterThan(0);
  });

  test.for(ENGINES)("has the same hash on every frame in $name", async ({ run }, { skip }) => {
    skip(!run);
    expect(await run(await rerunOf(matches))).toEqual({ agreed: FRAMES + matches.length });
  });

  test("has another hash once an input is altered", async () => {
    const [match] = structuredClone(matches);
    for (const frame of match.frames.slice(500, 560)) frame.inputs.fill(0);
    const { divergence } = await runInNode(await rerunOf([match]));
    expect(divergence.frames).toBeGreaterThan(500);
    expect(divergence.frames).toBeLessThanOrEqual(560);
  });
});

describe("a game of classes that calls Math, with exactMath", () => {
  const path = resolve("docs/porting/after/game.ts");
  let matches = [];

  beforeAll(async () => {
    ({ matches } = await syncTest(shooter, { frames: 1500, rollback: 1, absences: false }));
  });

  test.for(ENGINES)("has the same hash on every frame in $name", async ({ run }, { skip }) => {
    skip(!run);
    expect(await run(await bundleRerun(path, "game", matches))).toEqual({ agreed: 1501 });
  });

  test("has other hashes with the engine's own sines", async () => {
    const program = await bundleRerun(path, "game", matches);
    const native = program.replace("global[name] = value", "void 0");
    expect(native).not.toBe(program);
    expect((await runInNode(native)).divergence).toBeDefined();
  });
});
