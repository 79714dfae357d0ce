import { describe, expect, test, vi } from "vitest";
import { constant } from "../../client-sdk/index.ts";
import { simulate, soak, syncTest } from "../../devtools/index.ts";
import { gameWith } from "./games.ts";

const later = async (action) => {
  await 0;
  action();
};
const onFrame3 = (action) =>
  gameWith({ step: (state, _inputs, ctx) => ctx.frame === 3 && action(() => state.runners[0].x++) });
const MATCH = { frames: 10, players: [{}, {}] };
const REFEREED = { ...MATCH, room: { referee: true } };
/** The shortest module. */
const WASM = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0);

describe("running later", () => {
  test.each([
    ["setTimeout", (action) => setTimeout(action, 5)],
    ["setInterval", (action) => setInterval(action, 5).unref()],
    ["setImmediate", (action) => setImmediate(action)],
    ["queueMicrotask", (action) => queueMicrotask(action)],
    ["process.nextTick", (action) => process.nextTick(action)],
    ["fetch", () => fetch("data:,")],
    ["await", (action) => Promise.resolve().then(action)],
    ["await", (action) => later(action)],
  ])("%s in step fails the sync test and a simulation, with its caller", async (name, action) => {
    const message = expect.stringMatching(new RegExp(`step called what it must not:\n +${name}.*\n +at .*later.test`));
    const error = { code: "nondeterministic", message };
    await expect(syncTest(onFrame3(action), { frames: 10 })).rejects.toMatchObject(error);
    await expect(simulate(onFrame3(action), MATCH)).rejects.toMatchObject(error);
  });

  test("an await that nothing reports, as in a browser, shows in the state once the match is over", async () => {
    const game = onFrame3((action) => later(() => later(action)));
    await expect(syncTest(game, { frames: 10, allow: ["await"] })).rejects.toMatchObject({
      code: "nondeterministic",
      message: expect.stringMatching(/changed after the rules had returned:\n +state\.runners\[0]\.x/),
    });
  });

  test("soak reports it, and the globals are their own again", async () => {
    const before = [setTimeout, console.log, Function];
    const game = onFrame3((action) => setTimeout(action));
    const { failures } = await soak(game, { matches: 1, frames: 10 });
    expect(failures).toMatchObject([{ seed: 1, message: expect.stringContaining("setTimeout") }]);
    expect([setTimeout, console.log, Function]).toEqual(before);
  });

  test("a call that is allowed runs, and so does a console that defers its work", async () => {
    const [harmless, logged] = [vi.fn(), vi.fn()];
    const log = vi.spyOn(console, "log").mockImplementation(() => queueMicrotask(logged));
    const game = onFrame3(() => [console.log("hit"), process.nextTick(harmless)]);
    const allow = ["process.nextTick"];
    await syncTest(game, { frames: 10, allow });
    expect(await simulate(game, { ...MATCH, allow })).toMatchObject({ agreed: true });
    log.mockRestore();
    await new Promise((done) => setImmediate(done));
    for (const callback of [harmless, logged]) expect(callback).toHaveBeenCalled();
  });
});

describe("what a referee may not do", () => {
  test.each([
    ["WebAssembly.instantiate", { setup: () => WebAssembly.instantiate(WASM) }],
    ["WebAssembly.compile", { setup: () => Promise.resolve().then(() => WebAssembly.compile(WASM)) }],
    ["WebAssembly.Module", { init: () => void new WebAssembly.Module(WASM) }],
    ["Function", { step: () => new Function("return 1")() }],
  ])("%s is refused only with a referee, even after another tool has run setup", async (name, rules) => {
    const game = gameWith(rules);
    await syncTest(game, { frames: 2 });
    expect(await simulate(game, MATCH)).toMatchObject({ agreed: true });
    await expect(simulate(game, REFEREED)).rejects.toMatchObject({
      code: "bad_game",
      message: expect.stringContaining(`${name} compiles code, which Cloudflare forbids`),
    });
  });

  test("it may make instances of a module that was imported, and constants", async () => {
    const module = new WebAssembly.Module(WASM);
    const game = gameWith({
      setup: () => WebAssembly.instantiate(module),
      init: () => ({ level: constant(Array.from({ length: 500 }, (_, x) => ({ onlyHere: x }))) }),
      step: () => new WebAssembly.Instance(module),
    });
    expect(await simulate(game, REFEREED)).toMatchObject({ agreed: true });
  });
});
