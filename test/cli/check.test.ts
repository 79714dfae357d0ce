import { readFileSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { defineGame, int } from "../../client-sdk/index.ts";
import { simulate } from "../../devtools/index.ts";
import { readSample } from "../support/docs.ts";
import { findTool } from "../support/tools.ts";
import { cartBytes } from "../wasm/assemble.ts";
import { createProject, runNode } from "./project.ts";

const { folder, write, rollroom } = await createProject();
afterAll(() => rmSync(folder, { recursive: true }));

const shells = ["jsc", "gjs"].filter((name) => findTool(name, `rollroom check on ${name}`));
const QUICK = "--frames 30 --engines none";

const gameSource = (step, head = "") => `import { defineGame, int } from "rollroom"; ${head}
export const game = defineGame({
  name: "tiny", version: 1, seats: { min: 1, max: 2 }, input: { move: int(-1, 1) },
  init: () => ({ x: 0 as number }),
  step(state, inputs, ctx) { ${step} },
});`;

/** A module that exports add(a, b). */
const ADD_WASM = Buffer.from(
  "0061736d0100000001070160027f7f017f030201000707010361646400000a09010700200020016a0b",
  "hex",
);

write("sound.ts", gameSource("state.x += inputs[0].move;", 'console.log("loading");'));
write("two.ts", `${gameSource("")}\nexport const other = { ...game };`);
write("none.ts", "export const x = 1;");
write("broken.ts", "export const = 1;");
write("page.ts", "document.title = 'x';");
write(
  "turns.ts",
  `import { defineTurnGame } from "rollroom";
  export default defineTurnGame({ name: "count", version: 1, seats: { min: 1, max: 1 },
    init: () => ({ sum: 0 }), active: () => [0], step(state, moves) { state.sum += moves[0]; } });`,
);

test("a sound game passes, and missing engines are named", async () => {
  const { code, stdout, stderr } = await rollroom("check sound.ts --frames 30 --json", {
    PATH: "",
    ROLLROOM_CHROMIUM: "none",
    ROLLROOM_JSC: "none",
    ROLLROOM_GJS: "none",
  });
  expect([code, stderr]).toEqual([0, expect.stringContaining("loading")]);
  expect(JSON.parse(stdout)).toMatchObject({
    ok: true,
    syncTest: { ok: true, frames: 30 },
    scan: { files: ["sound.ts"], findings: [] },
    engines: ["chromium", "jsc", "gjs"].map((engine) => ({ engine, status: "missing" })),
  });
});

test("an engine that was asked for must be there", async () => {
  const { code, stdout } = await rollroom("check sound.ts --frames 30 --engines jsc", { ROLLROOM_JSC: "none" });
  expect([code, stdout]).toEqual([1, expect.stringContaining("ROLLROOM_JSC")]);
});

test("a step that returns a new state fails, and a throw in legal is a warning with its place", async () => {
  write("reducer.ts", gameSource("return { x: state.x + 1 };"));
  write(
    "fussy.ts",
    `import { defineTurnGame } from "rollroom";
    export const move = (state, seat, random) => random.int(0, 1);
    export const game = defineTurnGame({ name: "fussy", version: 1, seats: { min: 1, max: 1 }, active: () => [0],
      init: () => ({ piles: [[1]] }), legal: (state, seat, pile) => state.piles[pile].length > 0, step() {} });`,
  );
  expect(
    await Promise.all([rollroom(`check reducer.ts ${QUICK}`), rollroom(`check fussy.ts --script fussy.ts ${QUICK}`)]),
  ).toMatchObject([
    { code: 1, stdout: expect.stringMatching(/FAIL.*On frame 0.*step returned a new state/) },
    { code: 0, stdout: expect.stringMatching(/warn.*legal threw.*\n.*fussy\.ts:4/), stderr: "" },
  ]);
});

test.for([
  ["view: () => new Map()", "In init of the match with seed 1, The view is a Map"],
  ["bot: () => 1, legal: () => false", "The bot's move for seat 0, 1, is illegal"],
])("a turn game with %s fails, and is no misuse of the tool", async ([fields, problem]) => {
  const name = `${fields.slice(0, 3)}.ts`;
  write(
    name,
    `import { defineTurnGame } from "rollroom";
    export default defineTurnGame({ name: "count", version: 1, seats: { min: 1, max: 1 },
      init: () => ({}), active: () => [0], step() {}, ...{ bot: () => 1 }, ${fields} });`,
  );
  expect(await rollroom(`check ${name} ${QUICK}`)).toMatchObject({ code: 1, stdout: expect.stringContaining(problem) });
});

test("a forbidden call is placed in the author's source", async () => {
  write("dice.ts", gameSource("if (ctx.frame === 9) state.x = Math.random();"));
  const { code, stdout } = await rollroom(`check dice.ts ${QUICK}`);
  expect(code).toBe(1);
  expect(stdout).toMatch(/FAIL +sync test +On frame 9 .*Math\.random.*\n +at .*dice\.ts:5:\d+/s);
});

test("the scan follows imports through the author's files, and not into packages", async () => {
  write("node_modules/curve/index.js", "export const curve = (x) => x ** 3;");
  write("lib/ease.ts", "\nexport const ease = (x: number) => x ** 2;");
  write(
    "eased.ts",
    gameSource("state.x = ease(curve(2));", 'import { ease } from "./lib/ease"; import { curve } from "curve";'),
  );
  const { code, stdout } = await rollroom(`check eased.ts ${QUICK} --json`);
  expect(code).toBe(1);
  expect(JSON.parse(stdout)).toMatchObject({
    syncTest: { ok: true },
    scan: { findings: [{ file: "lib/ease.ts", line: 2 }] },
  });
});

test.for(shells)("what only %s does otherwise is located by frame and field", async (engine) => {
  write(
    "wording.ts",
    gameSource("if (ctx.frame === 12) try { JSON.parse('{'); } catch (e) { state.why = e.message; }"),
  );
  const { code, stdout } = await rollroom(`check wording.ts --frames 30 --engines ${engine}`);
  expect(code).toBe(1);
  expect(stdout).toMatch(new RegExp(`FAIL +${engine} +On frame 12 .*\n +state\\.why is `));
});

test.for(shells)("a package that imports WebAssembly runs on %s too", async (engine) => {
  write("node_modules/adder/add.wasm", ADD_WASM);
  write("node_modules/adder/index.js", 'export { add } from "./add.wasm";');
  write("sums.ts", gameSource("state.x = add(state.x, inputs[0].move);", 'import { add } from "adder";'));
  const { code, stdout } = await rollroom(`check sums.ts --frames 30 --engines ${engine}`);
  expect([code, stdout]).toEqual([0, expect.stringContaining("all 31 hashes")]);
});

test("the manual's WebAssembly game passes on every engine, with a global that its module hides", async () => {
  write("cart.wasm", cartBytes());
  write("cart.ts", readSample("libraries", "cart"));
  const { code, stdout } = await rollroom(`check cart.ts --frames 60 --engines ${shells.join() || "none"}`);
  expect([code, stdout]).toEqual([0, expect.stringContaining("cart version 1 passed")]);
});

test("rollroom test runs each file, and fails with the line of a test that does", async () => {
  const source = (sum) => `import assert from "node:assert"; import { test } from "node:test";
    import { add } from "./add.wasm";
    test("adds", () => assert.equal(add(1, 2) as number, ${sum}));`;
  write("add.wasm", ADD_WASM);
  write("right.test.ts", source(3));
  write("wrong.test.ts", source(4));
  expect(await rollroom("test right.test.ts")).toMatchObject({ code: 0, stdout: expect.stringContaining("pass 1") });
  const { code, stdout } = await rollroom("test right.test.ts wrong.test.ts");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/wrong\.test\.ts:3.*pass 1.*fail 1/s)]);
});

test("a package that reads its WebAssembly from beside itself finds it", async () => {
  write("node_modules/reader/package.json", "{}");
  write("node_modules/reader/add.wasm", ADD_WASM);
  write(
    "node_modules/reader/index.js",
    `const bytes = require("fs").readFileSync(__dirname + "/add.wasm");
    exports.add = new WebAssembly.Instance(new WebAssembly.Module(bytes)).exports.add;`,
  );
  write("reads.ts", gameSource("state.x = add(state.x, 1);", 'import { add } from "reader";'));
  expect(await rollroom(`check reads.ts ${QUICK}`)).toMatchObject({ code: 0 });
});

test("a file that needs a browser is still scanned, for a list of the work ahead", async () => {
  const lines = [
    "let score = 0;",
    'const pen = document.querySelector("canvas").getContext("2d");',
    'addEventListener("keydown", () => setTimeout(() => (score += Math.random()), 500));',
    "setTimeout(() => pen.reset(), 900);",
    'import sprite from "./ship.png";',
  ];
  write("ship.png", "");
  write("unported.js", lines.join("\n"));
  const { code, stdout } = await rollroom("check unported.js");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^FAIL +load +.*document is not defined/)]);
  const jobs = Array.from(stdout.matchAll(/^todo +source +(\S+ \S+).*\n +(.*)/gm), (match) => match.slice(1));
  expect(jobs).toEqual([
    ["A variable", "unported.js:1"],
    ["The page,", "unported.js:2"],
    ["A listener", "unported.js:3"],
    ["setTimeout runs", "unported.js:3 unported.js:4"],
    ["Math.random gives", "unported.js:3"],
  ]);
});

test("a setup that compiles WebAssembly cannot be a referee's, unless that is allowed", async () => {
  const setup = `setup: () => WebAssembly.instantiate(Uint8Array.of(${[...ADD_WASM]})), init:`;
  write("compiles.ts", gameSource("").replace("init:", setup));
  const { code, stdout } = await rollroom(`check compiles.ts ${QUICK}`);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/FAIL +referee +setup called.*\n.*\n.*compiles\.ts:4/)]);
  expect(await rollroom(`check compiles.ts ${QUICK} --allow WebAssembly.instantiate`)).toMatchObject({ code: 0 });
});

test("what Node compiles for a setup's fetch is not the game's doing", async () => {
  write("fetches.ts", gameSource("").replace("init:", 'setup: () => fetch("data:,"), init:'));
  expect(await rollroom(`check fetches.ts ${QUICK}`)).toMatchObject({ code: 0 });
});

test("a game's constants are known to the copy of Rollroom that checks it", async () => {
  write("other/node_modules/rollroom/index.js", "throw new Error('a second copy was loaded');");
  const head = 'import { constant } from "rollroom"; const level = constant({ width: 9 });';
  write("other/shared.ts", gameSource("state.here = state.there = level;", head));
  expect(await rollroom(`check other/shared.ts ${QUICK}`)).toMatchObject({ code: 0 });
});

test("a script plays a turn game, and --export chooses among games", async () => {
  write("player.ts", "export const move = (state, seat, random) => random.int(1, 6);");
  expect(await rollroom(`check turns.ts --script player.ts ${QUICK}`)).toMatchObject({ code: 0 });
  expect(await rollroom(`check two.ts --export other ${QUICK}`)).toMatchObject({ code: 0 });
});

test.for([
  ["", /Name a command/],
  ["chekc", /no command "chekc"/],
  ["check", /no src\/game\.ts in .*Name the file that exports your game/],
  ["replay", /REPLAY_FILE is missing/],
  ["check sound.ts --frams 3", /Unknown option '--frams'/],
  ["check sound.ts --frames many", /--frames must be a whole number/],
  ["check absent.ts", /no file absent\.ts/],
  ["check none.ts", /exports no game/],
  ["check two.ts", /--export: game, other/],
  ["check broken.ts", /broken\.ts:1:13/],
  ["soak page.ts", /document is not defined\n.*does not need a browser/],
  ["check turns.ts", /--script FILE/],
])("rollroom %s exits with 2 and the cause, without a stack trace", async ([line, message]) => {
  const { code, stdout, stderr } = await rollroom(line);
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test("help, the version and errors as JSON", async () => {
  expect(await rollroom("--help")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^ {2}check /m) });
  expect(await rollroom("check --help")).toMatchObject({ code: 0, stdout: expect.stringContaining("--frames N") });
  expect((await rollroom("--version")).stdout.trim()).toBe(JSON.parse(readFileSync("package.json", "utf8")).version);
  expect(JSON.parse((await rollroom("check --json")).stdout)).toMatchObject({
    ok: false,
    error: { code: "bad_option" },
  });
});

test("the brawler passes, run from Rollroom's sources", async () => {
  const line = `--import tsx devtools/cli/main.ts check demo/brawler/rules/index.ts ${QUICK}`;
  expect(await runNode(line.split(" "))).toMatchObject({ code: 0, stdout: expect.stringContaining("passed") });
});

test("rollroom/devtools needs nothing of Node", async () => {
  const options = {
    entryPoints: ["devtools/index.ts"],
    bundle: true,
    format: "esm",
    platform: "browser",
    write: false,
  };
  expect((await build(options)).outputFiles[0].text).toContain("syncTest");
});

test("check and replay load a game's content, and check knows of exactMath", async () => {
  const rules = `{
    name: "level", version: 1, seats: { min: 1, max: 1 }, input: { move: int(-1, 1) }, exactMath: true,
    content: async ({ options }) => ({ slope: options.slope / (process.env.FLAT ? 9 : 1) }),
    init: () => ({ x: 0 }),
    step(state, inputs, ctx) { state.x += Math.sin(inputs[0].move * ctx.content.slope); },
  }`;
  write("level.js", `import { defineGame, int } from "rollroom"; export default defineGame(${rules});`);
  const engines = shells.join() || "none";
  const checked = await rollroom(`check level.js --frames 30 --engines ${engines} --options {"slope":2}`);
  expect(checked).toMatchObject({ code: 0 });

  const game = defineGame(new Function("int", `return ${rules}`)(int));
  write("level.rollroom", (await simulate(game, { players: [{ options: { slope: 2 } }], frames: 200 })).replay);
  expect(await rollroom("replay level.js level.rollroom")).toMatchObject({ code: 0 });
  const { code, stdout } = await rollroom("replay level.js level.rollroom", { FLAT: "1" });
  expect([code, stdout]).toEqual([1, expect.stringContaining("The content loaded here is not what this match has")]);
});
