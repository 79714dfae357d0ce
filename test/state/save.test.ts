import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import * as stateModule from "../../core/state/index.ts";
import { applyChanges, changes, containersIn, describeExactly, errorOf, stateMaker } from "./arbitrary.ts";
import { describeGraph } from "./graphs.ts";

const RealFunction = Function;
const ENOUGH_TO_COMPILE = 210;

vi.setConfig({ testTimeout: 30_000 });

describe.each([
  ["with generated code", true],
  ["where eval is forbidden", false],
])("%s", (_, allowed) => {
  let { Classes, StateSave, constant } = stateModule;
  let sources = [];

  async function loadAfresh() {
    vi.resetModules();
    ({ Classes, StateSave, constant } = await import("../../core/state/index.ts"));
    sources = [];
  }

  beforeAll(async () => {
    const construct = (_, parts) => {
      sources.push(parts.join());
      if (!allowed) throw new EvalError("Code generation from strings disallowed");
      return new RealFunction(...parts);
    };
    vi.stubGlobal("Function", new Proxy(RealFunction, { construct }));
    await loadAfresh();
  });
  afterAll(() => vi.unstubAllGlobals());

  function warmSave(state) {
    const storage = new StateSave();
    for (let count = 0; count < ENOUGH_TO_COMPILE; count++) storage.capture(state);
    return storage;
  }

  test("reused saves restore and copy exactly, in any order, into the same objects", () => {
    const rounds = fc.array(fc.tuple(changes, fc.nat(2), fc.boolean()), { minLength: 4, maxLength: 10 });
    let undone = 0;
    fc.assert(
      fc.property(stateMaker, rounds, (make, list) => {
        const state = make();
        const saveTo = (storage) => ({ storage, text: describeExactly(state), objects: containersIn(state) });
        const saves = [warmSave(state), warmSave(state), warmSave(state)].map(saveTo);
        for (const [edits, slot, record] of list) {
          applyChanges(state, edits);
          const { storage, text, objects } = saves[slot];
          const live = describeExactly(state);
          const copy = storage.copy;
          expect(describeExactly(copy)).toBe(text);
          expect(containersIn(copy).some((object) => objects.includes(object))).toBe(false);
          expect(describeExactly(state)).toBe(live);
          if (record) {
            storage.capture(state);
            saves[slot] = saveTo(storage);
          } else {
            expect(storage.restore()).toBe(state);
            expect(describeExactly(state)).toBe(text);
            expect(containersIn(state).every((object, index) => object === objects[index])).toBe(true);
            if (live !== text) undone++;
          }
        }
      }),
      { seed: 1, numRuns: 200 },
    );
    expect(undone).toBeGreaterThan(300);
    if (allowed) expect(sources.length).toBeGreaterThan(50);
    else expect(sources).toHaveLength(1);
    expect(sources.join()).not.toContain("throw 1");
  });

  test("an own key is told from an inherited one of the same name, and from a polluted prototype's", () => {
    function Unit() {}
    Unit.prototype.hp = 3;
    const state = { units: [Object.assign(new Unit(), { x: 1, hp: 5 })], plain: { only: 1 } };
    const storage = new StateSave(new Classes({ Unit }));
    for (let count = 0; count < ENOUGH_TO_COMPILE; count++) storage.capture(state);
    delete state.units[0].hp;
    Object.prototype.polluted = 1;
    const copy = storage.capture(state).copy;
    delete Object.prototype.polluted;
    expect([copy.units[0], copy.plain].map(Object.keys)).toEqual([["x"], ["only"]]);
  });

  test("an object that the state points to only later is left alone", () => {
    const moves = { jab: { damage: 1 }, kick: { damage: 5 } };
    const state = { move: moves.jab };
    const storage = warmSave(state);
    state.move = moves.kick;
    expect(storage.restore().move).toBe(moves.jab);
    expect(moves).toEqual({ jab: { damage: 1 }, kick: { damage: 5 } });
  });

  test("two references to one object stay so in a copy", () => {
    const hero = { at: { x: 1 } };
    const storage = warmSave({ target: hero, teams: [[hero]], at: hero.at });
    hero.at.x = 2;
    const copy = storage.copy;
    expect(copy.target).toBe(copy.teams[0][0]);
    expect(copy.at).toBe(copy.target.at);
    expect(copy.at.x).toBe(1);
  });

  test("sharing is found, and the state is left as it was, whatever an object holds", () => {
    const wide = () => Object.fromEntries(Array.from({ length: 20 }, (_, key) => [`k${key}`, key]));
    const marklike = [-1e9, -1e9 - 3, -1e9 - 9];
    const makers = [
      ...[0, -0, 0.5, NaN, null, "a", ...marklike].map((x) => () => ({ x, inner: { y: 1 } })),
      ...[0, ...marklike].map((x) => () => Object.freeze({ x, inner: { y: 1 } })),
      () => Object.defineProperty({ x: 1, inner: null }, "x", { writable: false }),
      wide,
      () => Object.freeze(wide()),
      () => ({}),
    ];
    for (const make of makers) {
      const [shared, apart] = [make(), make()];
      const state = { list: [shared, apart, shared, make(), apart], far: { away: { shared } } };
      const before = describeGraph(state);
      const copies = [warmSave(state).copy, new StateSave().capture(state).copy];
      expect([state, ...copies].map((it) => describeGraph(it))).toEqual([before, before, before]);
    }
  });

  test("sharing that begins among objects which have long been the same is found", () => {
    const state = [{ x: 1 }, { x: null }, { x: 3 }, { x: 4 }];
    const storage = warmSave(state);
    for (const shared of [0, 1, 2]) {
      Object.freeze(state[2]);
      state[3] = state[shared];
      const before = describeGraph(state);
      expect([storage.capture(state).copy, state].map((it) => describeGraph(it))).toEqual([before, before]);
    }
  });

  test("a constant among objects of its own shape is still kept by reference", async () => {
    await loadAfresh();
    class Texture {
      x = 1;
    }
    const classes = new Classes({ Texture });
    for (const make of [() => ({ x: 1 }), () => new Texture()]) {
      const save = new StateSave(classes);
      const state = [make(), make()];
      for (let count = 0; count < ENOUGH_TO_COMPILE; count++) save.capture(state);
      state.push(constant(make()));
      expect(save.capture(state).copy.map((copy) => state.includes(copy))).toEqual([false, false, true]);
    }
  });

  test("frozen objects are restored, even one that was changed and then frozen", () => {
    const state = { fixed: Object.freeze({ n: NaN, list: Object.freeze([0.5, undefined]), inner: { x: 1 } }), y: 1 };
    const before = describeExactly(state);
    const storage = warmSave(state);
    state.fixed.inner.x = 2;
    expect(storage.restore()).toBe(state);
    expect(describeExactly(state)).toBe(before);
    state.y = 2;
    Object.freeze(state);
    expect(describeExactly(storage.restore())).toBe(before);
  });

  test("what was frozen since the save is thawed, and nothing else loses its identity or its frost", () => {
    const token = Object.freeze({ n: 1 });
    const state = { token, unit: { hp: 1 }, list: [1], empty: {}, holder: Object.freeze({ inner: { x: 1 } }) };
    state.owners = new Map([[state.unit, 1]]);
    const before = describeGraph(state);
    const storage = warmSave(state);
    for (const round of [1, 2]) {
      const parts = () => [state.unit, state.list, state.empty, state.holder.inner];
      parts().forEach(Object.freeze);
      expect(storage.restore(), `round ${round}`).toBe(state);
      expect(describeGraph(state)).toBe(before);
      expect([...parts(), state.holder].map(Object.isFrozen)).toEqual([false, false, false, false, true]);
      expect(state.token).toBe(token);
    }
  });

  test("a long typed array keeps its named properties, and a far index costs no more than a near one", () => {
    const state = { grid: Object.assign(new Uint8Array(300_000), { width: 600, origin: { x: 1 } }), byId: [] };
    state.byId[4e9] = "far";
    const storage = warmSave(state);
    const { grid, byId } = stateModule.decodeState(stateModule.encodeState(storage.copy));
    expect([grid.width, grid.origin, byId.length, byId[4e9]]).toEqual([600, { x: 1 }, 4e9 + 1, "far"]);
    state.grid.origin.x = state.grid.width = state.byId.length = 0;
    delete state.grid.origin;
    storage.restore();
    expect([state.grid.width, state.grid.origin, state.byId[4e9]]).toEqual([600, { x: 1 }, "far"]);
  });

  test.each([2, 40])("arrays of %i keep their elements and names, whatever they hold and are called", (length) => {
    const fills = [(n) => n, (n) => n + 0.5, (n) => (n % 2 ? 0.5 : "a"), (n) => (n % 2 ? {} : -0), () => undefined];
    const fixLength = (list) => Object.defineProperty(list, "length", { writable: false });
    const locks = [Object.preventExtensions, Object.freeze, fixLength];
    const changes = [
      () => {},
      ...locks,
      (list) => list.splice(0),
      (list) => list.reverse().pop(),
      (list) => list.fill("b", 1),
      (list) => delete list[0],
      ...["tag", "pop", "push", "at"].map((name) => (list) => Object.assign(list, { [name]: 1 })),
    ];
    const pairs = changes.flatMap((early) => changes.map((late) => [early, late]));
    const state = pairs.flatMap(([early]) => {
      const lists = fills.map((fill) => Array.from({ length }, (_, n) => fill(n)));
      for (const list of lists) early(list);
      return lists;
    });
    const before = describeGraph(state);
    const storage = warmSave(state);
    expect([describeGraph(state), describeGraph(storage.copy)]).toEqual([before, before]);
    for (const [index, list] of state.entries()) {
      const [early, late] = pairs[Math.floor(index / fills.length)];
      if (!locks.includes(early) && list.pop === Array.prototype.pop) late(list);
    }
    expect(describeGraph(state)).not.toBe(before);
    expect(describeGraph(storage.restore())).toBe(before);
  });

  test("an array that cannot be emptied is saved whole, and left so", () => {
    const fixed = { writable: false, configurable: false };
    const state = [
      [1, 2, 3],
      ["a", "b", "c"],
    ].flatMap((list) => [
      Object.defineProperty([...list], 2, fixed),
      Object.defineProperty([...list], 1, fixed),
      Object.defineProperty([...list], "length", { writable: false }),
      new Proxy([...list], { set: () => false }),
      new Proxy([...list], { set: () => true, deleteProperty: () => true }),
    ]);
    const before = JSON.stringify(state);
    const storage = warmSave(state);
    expect([state, storage.copy, storage.restore()].map((one) => JSON.stringify(one))).toEqual([
      before,
      before,
      before,
    ]);
  });

  test("a copy that a page has frozen does the state no harm", () => {
    const state = [1, 2, 3];
    const storage = warmSave(state);
    Object.freeze(storage.copy);
    state[2] = 99;
    expect(() => storage.capture(state)).toThrow(TypeError);
    expect(state).toEqual([1, 2, 99]);
  });

  test("holes made since the save are filled", () => {
    const state = [undefined, 1, undefined];
    const storage = warmSave(state);
    delete state[0];
    state.length = 1;
    expect(Object.entries(storage.restore())).toEqual(Object.entries([undefined, 1, undefined]));
  });

  test("a constant is kept by reference and costs one value", () => {
    const level = constant({ tiles: Array.from({ length: 500 }, (_, x) => ({ x })) });
    const state = { level, spawn: level.tiles[3], bytes: new Uint8Array(320) };
    const storage = warmSave(state);
    expect(storage.size).toBe(3 + 10);
    expect(storage.copy.spawn).toBe(level.tiles[3]);
    expect(storage.copy.level).toBe(level);
    state.spawn = { x: -1 };
    expect(storage.capture(state).copy.spawn).toEqual({ x: -1 });
    expect(level.tiles[3]).toEqual({ x: 3 });
  });

  test.each([
    ["state.players[1].pet is a function", () => () => {}],
    ["state.players[1].pet is a symbol", () => Symbol()],
    ["state.players[1].pet is an instance of RegExp", () => /a/],
    ["state.players[1].pet.onHit is a function", () => Object.assign([], { onHit() {} })],
  ])("mid-match, %s is refused", (message, make) => {
    const state = { players: [{ pet: 0 }, { pet: 0 }] };
    const storage = warmSave(state);
    state.players[1].pet = make();
    for (const attempt of [1, 2]) {
      const error = errorOf(() => storage.capture(state));
      expect(state.players[0].pet).toBe(0);
      expect(error, `attempt ${attempt}`).toMatchObject({
        code: "bad_state",
        message: expect.stringContaining(message),
      });
    }
  });

  test("sharing is still found once the trie of shapes has been cleared", () => {
    const shared = { rare: 1 };
    const early = new StateSave().capture({ a: shared, b: null });
    const churned = new StateSave();
    for (let id = 0; id < 21_000; id++) churned.capture({ [`gone${id}`]: id });
    warmSave({ rare: 2 });
    const { a, b } = early.capture({ a: shared, b: { shared } }).copy;
    expect(b.shared).toBe(a);
  });

  test("a dictionary with ever new keys is restored, and compilation stays bounded", async () => {
    await loadAfresh();
    const storage = new StateSave();
    warmSave({ steady: 1 });
    for (let id = 0; id < 25_000; id++) storage.capture({ [`passing${id}`]: id });
    warmSave({ steady: 1 });
    expect(sources).toHaveLength(1);
    const wide = Object.fromEntries(Array.from({ length: 300 }, (_, id) => [`id${id}`, id]));
    const before = describeExactly(wide);
    const wideSave = warmSave(wide);
    delete wide.id5;
    expect(describeExactly(wideSave.restore())).toBe(before);
    expect(sources).toHaveLength(1);
    for (let id = 0; id < 600; id++) {
      const state = { [`lasting${id}`]: id };
      const saved = warmSave(state);
      state[`lasting${id}`] = -1;
      expect(saved.restore()).toEqual({ [`lasting${id}`]: id });
    }
    expect(sources).toHaveLength(allowed ? 500 : 1);
  });
});
