import { describe, expect, test } from "vitest";
import { constant } from "../../client-sdk/index.ts";
import { onWarning } from "../../core/errors.ts";
import { syncTest } from "../../devtools/index.ts";
import { digitsGame } from "../support/games.ts";
import { engineGame, gameWith } from "./games.ts";

async function warningsOf(game) {
  const stop = onWarning(() => {});
  const { warnings } = await syncTest(game, { frames: 12 }).finally(stop);
  return warnings.map(({ message }) => message);
}

async function failureOf(game, options = {}) {
  const error = await syncTest(game, { frames: 100, ...options }).then(
    () => undefined,
    (error) => error,
  );
  expect(error, "the sync test passed").toBeDefined();
  return `${error.code}: ${error.message}`;
}

describe("a forbidden call", () => {
  const CALLS = {
    "Math.sin": () => Math.sin(1),
    "Math.pow": () => Reflect.apply(Math.pow, Math, [3, 0.5]),
    "Math.hypot": () => [1].map(Math.hypot),
    "Math.random": () => Math.random(),
    "Date.now": () => Date.now(),
    Date: () => new Date(),
    "performance.now": () => performance.now(),
    "crypto.randomUUID": () => crypto.randomUUID(),
  };

  test.for(Object.keys(CALLS))("to %s is named with its frame and its caller", async (name) => {
    const failure = await failureOf(gameWith({ step: (_state, _inputs, ctx) => ctx.frame === 42 && CALLS[name]() }));
    expect(failure).toMatch(/^nondeterministic: On frame 42 /);
    expect(failure).toMatch(new RegExp(`\n  ${name} .*\n    at .*planted-bugs.test.ts:\\d+:\\d+`));
  });

  test("in init is named, with every other of the same frame", async () => {
    const failure = await failureOf(gameWith({ init: () => ({ x: Math.cos(Math.random()) }) }));
    expect(failure).toMatch(/In init .*Use ctx\.random.*Use math\.cos/s);
  });

  test("is not an exact function, a date from a given time, an allowed call or one by the test's own script", async () => {
    const game = gameWith({ step: () => [Math.sqrt(2), Math.floor(1.5), new Date(0).getTime(), performance.now()] });
    const input = () => ({ jump: Math.random() < 0.5 });
    expect(await syncTest(game, { frames: 20, allow: ["performance.now"], input })).toMatchObject({ frames: 20 });
  });

  test("leaves the globals as they were", async () => {
    const globals = () => [Math.sin, Math.random, Date, Date.now, performance.now, Object.keys(Math).length];
    const before = globals();
    await failureOf(gameWith({ step: () => Date.now() }));
    expect(globals()).toEqual(before);
    expect(Object.hasOwn(performance, "now")).toBe(false);
  });
});

describe("memory outside the state", () => {
  test("is located by frame, field and fencepost", async () => {
    let nextId = 0;
    const step = (state, _inputs, ctx) => {
      ctx.trace("moved", state.runners);
      if (ctx.frame === 30) state.runners[1].id = nextId++;
      ctx.trace("spawned", state.runners[1].id);
    };
    const failure = await failureOf(gameWith({ step }));
    expect(failure).toMatch(/^nondeterministic: On frame 30 /);
    expect(failure).toContain("state.runners[1].id is 1, not 0");
    expect(failure).toContain('number 2 of the frame, is "spawned" with 1, not "spawned" with 0');
  });

  test("that only a rollback reveals is caught", async () => {
    let doorOpen = false;
    const step = (state, _inputs, ctx) => {
      doorOpen ||= ctx.frame === 20;
      state.open = doorOpen;
    };
    expect(await failureOf(gameWith({ step }))).toMatch(/On frame 13 .* a rollback to frame 13 .*state\.open is true/s);
  });

  test("that only a late joiner reveals is caught", async () => {
    const armed = new WeakSet();
    const init = () => {
      const bomb = {};
      armed.add(bomb);
      return { bomb };
    };
    const step = (state) => Object.assign(state, { ticking: armed.has(state.bomb) });
    expect(await failureOf(gameWith({ init, step }))).toMatch(/late joiner.*state\.ticking is false, not true/s);
  });

  test.each([
    ["init", /In init .* playing the match again .*state\.board\[0\] is 1, not 0.*put a copy/s],
    ["step", /On frame 10 .* playing the match again .*state\.board\[0\] is 1, not 0/s],
  ])("that %s puts into the state, and that is only ever painted the same way, is caught", async (where, message) => {
    const board = [0];
    const step = (state, _inputs, { frame }) => {
      if (where === "step" && frame === 10) state.board = board;
      if (frame >= 50) state.board[0] = 1;
    };
    const init = () => (where === "init" ? { board } : {});
    // The rollbacks of the other runs would otherwise stumble on it.
    expect(await failureOf(gameWith({ init, step }), { rollback: 1 })).toMatch(message);
  });

  test("that is a constant is named for the mistake that was made with it", async () => {
    const level = constant({ tiles: new Uint8Array(4), jab: {} });
    const init = () => ({ level });
    const compares = (state) => Object.assign(state, { jabs: state.level.jab === level.jab });
    expect(await failureOf(gameWith({ init, step: compares }))).toMatch(
      /state\.jabs is false.*list it in the game's constants/s,
    );
    const digs = (state, _inputs, { frame }) => frame === 5 && state.level.tiles.fill(1);
    expect(await failureOf(gameWith({ init, step: digs }))).toMatch(/On frame 5 .*inside a constant\(\) has been/s);
  });

  test("is caught in init, in the use of ctx.random and in the result", async () => {
    let count = 0;
    expect(await failureOf(gameWith({ init: () => ({ id: count++ }) }))).toMatch(/In init .*state\.id is 1, not 0/s);
    const draws = gameWith({ step: (_state, _inputs, ctx) => count++ % 2 && ctx.random.float() });
    expect(await failureOf(draws)).toContain("ctx.random was drawn from a different number of times");
    const ends = gameWith({ step: (_state, _inputs, ctx) => ctx.end({ score: count++ }) });
    expect(await failureOf(ends)).toContain("end.result.score is");
  });

  test("that a snapshot forgets is caught, and every state is freed", async () => {
    const { game, live } = engineGame({ savesSpeed: false });
    expect(await failureOf(game)).toMatch(/^nondeterministic: .*snapshot\.save/s);
    expect(live.size).toBe(0);
  });
});

describe("a state", () => {
  test("with -0, Infinity, NaN, a key added again, a Map and a Set evolves the same in every copy", async () => {
    const init = () => ({
      zero: -0,
      far: Infinity,
      lost: NaN,
      keys: { a: 1, b: 2 },
      map: new Map([
        [1, 1],
        [2, 2],
      ]),
      set: new Set([1]),
      log: "",
    });
    const logs = new Set();
    const step = (state, _inputs, ctx) => {
      const [key] = Object.keys(state.keys);
      const [id] = state.map.keys();
      delete state.keys[key];
      state.keys[key] = ctx.frame;
      state.map.delete(id);
      state.map.set(id, ctx.frame);
      if (!state.set.delete(id)) state.set.add(id);
      state.zero = -state.zero;
      state.log = `${1 / state.zero} ${state.far} ${state.lost} ${key}${id}`;
      logs.add(state.log);
    };
    await warningsOf(gameWith({ init, step }));
    expect([...logs]).toEqual(["Infinity Infinity NaN a1", "-Infinity Infinity NaN b2"]);
  });

  test("may refer to one object from two places", async () => {
    const step = (state) => Object.assign(state, { targets: [state.runners[0], state.runners[0]] });
    expect(await syncTest(gameWith({ step }), { frames: 20 })).toMatchObject({ frames: 20, warnings: [] });
  });

  test("with an array that was filled with one object is refused with both paths", async () => {
    const step = (state, _inputs, ctx) => ctx.frame === 7 && Object.assign(state, { rows: Array(3).fill([0]) });
    expect(await failureOf(gameWith({ step }))).toMatch(
      /^bad_state: On frame 7 .*state\.rows\[1\] is the same object as state\.rows\[0\]\. fill\(\)/,
    );
  });

  test("that shares one of the module's objects is told to make it a constant", async () => {
    const pistol = { damage: 1 };
    const step = (state, _inputs, ctx) => Object.assign(state.runners[ctx.frame % 2], { weapon: pistol });
    expect(await failureOf(gameWith({ classes: {}, step }))).toMatch(
      /state\.runners\[1\]\.weapon is an object of its own, not the same object as state\.runners\[0\]\.weapon.*constant/,
    );
  });

  test("in which a number becomes NaN passes, with a warning of the frame and the path", async () => {
    const init = () => ({ unset: NaN, heat: new Float32Array(3) });
    const step = (state, _inputs, ctx) => {
      if (ctx.frame >= 5) for (const runner of state.runners) runner.x += runner.speed;
      if (ctx.frame === 9) state.heat[2] = state.runners[0].x;
    };
    expect(await warningsOf(gameWith({ init, step }))).toEqual([
      expect.stringMatching(/^In init .*state\.unset became NaN/),
      expect.stringMatching(/^On frame 5 .*state\.runners\[0\]\.x became NaN/),
      expect.stringMatching(/^On frame 9 .*state\.heat\[2\] became NaN/),
    ]);
  });

  test("with a property on a long typed array passes, and one that saves would miss is refused", async () => {
    const init = () => ({ grid: Object.assign(new Uint8Array(70_000), { width: 350 }) });
    const step = (state) => Object.assign(state, { half: state.grid.width / 2 });
    expect(await warningsOf(gameWith({ init, step }))).toEqual([]);
    const adds = ({ grid }) => Object.assign(grid, { isDirty: true });
    expect(await failureOf(gameWith({ init, step: adds }))).toMatch(/^bad_state: .*grid\.isDirty is a named property/);
    const huge = () => ({ grid: Object.assign(new Uint8Array((1 << 20) + 1), { pitch: 1025 }) });
    expect(await failureOf(gameWith({ init: huge }))).toMatch(/^bad_state: In init .*grid\.pitch is a named property/);
  });

  test("with a function or a class instance is refused at once, with the path and the cure", async () => {
    class Vector {}
    expect(await failureOf(gameWith({ init: () => ({ on: { hit() {} } }) }))).toMatch(
      /^bad_state: In init .*state\.on\.hit is a function\. Make it a method/,
    );
    expect(await failureOf(gameWith({ init: () => ({ at: [new Vector()] }) }))).toMatch(
      /^bad_state: In init .*state\.at\[0\] is an instance of Vector, which is not listed\. Add it to the game's classes/,
    );
  });
});

test("a game that throws is reported with the frame and the place", async () => {
  const failure = await failureOf(gameWith({ step: (state, _inputs, ctx) => ctx.frame === 5 && state.missing.x }));
  expect(failure).toMatch(/^game_error: On frame 5 .*\n {2}at .*planted-bugs\.test\.ts/);
});

test.each([
  ["throws", () => null.x, /^game_error: In init .*\n {2}at .*planted-bugs\.test\.ts/],
  ["gives no bytes", () => new ArrayBuffer(4), /^game_error: In init .*must return a Uint8Array/],
])("a snapshot.save that %s is reported as the game's error", async (_, save, message) => {
  expect(await failureOf(gameWith({ snapshot: { save, load: () => ({}) } }))).toMatch(message);
});

test("a turn game that forgets the frames with no moves is caught, by a leave or by a command", async () => {
  const game = digitsGame({ step: (state, moves) => state.turns.push(moves.find(Boolean).toFixed()) });
  const move = () => 1;
  await syncTest(game, { frames: 50, move, absences: false });
  expect(await failureOf(game, { move })).toMatch(/^game_error: On frame/);
  const command = (frame) => (frame === 3 ? "hello" : undefined);
  expect(await failureOf(game, { move, command, absences: false })).toMatch(/^game_error: On frame 3 /);
});
