import { angle, axis, button, constant, defineGame, defineTurnGame, int } from "../../client-sdk/index.ts";

// The golden files were made with these rules, so they never change.

export const drift = defineGame({
  name: "drift",
  version: 1,
  seats: { min: 2, max: 3 },
  input: { x: axis(), aim: angle(), gear: int(1, 3), boost: button() },
  init: (ctx) => ({ at: ctx.seats.map(() => ctx.random.float()), names: [...ctx.players], notes: [] }),
  step(state, inputs, ctx) {
    inputs.forEach(({ x, aim, gear, boost }, seat) => {
      state.at[seat] += x * gear + aim + (boost ? ctx.random.int(1, 6) : 0) - (ctx.seats[seat] === "away" ? 1 : 0);
    });
    state.notes.push(...ctx.commands);
    if (ctx.frame === ctx.options.last) ctx.end(state.at);
  },
});

export const bids = defineTurnGame({
  name: "bids",
  version: 1,
  seats: { min: 2, max: 2 },
  turnSeconds: 3600,
  init: () => ({ rounds: [] }),
  active: () => [0, 1],
  step(state, moves, ctx) {
    state.rounds.push([...moves, ctx.random.int(0, 999)]);
    if (state.rounds.length === ctx.options.last) ctx.end(state.rounds);
  },
});

/** Bids, as a secret game with a bot in the third seat. */
export const peek = defineTurnGame({
  ...bids.rules,
  name: "peek",
  seats: { min: 3, max: 3 },
  turnSeconds: ({ rounds }) => 3600 + rounds.length,
  init: (ctx) => ({ rounds: [], deck: ctx.random.stream("deck").shuffle([1, 2, 3, 4, 5, 6]) }),
  view: ({ rounds, deck }, seat) => ({ rounds, card: deck[seat] ?? 0 }),
  active: () => [0, 1, 2],
  bot: ({ card }) => card,
  botSeconds: 0,
});

/** A second version of bids, which takes its matches over and makes them secret. */
export const sealedBids = defineTurnGame({
  ...bids.rules,
  version: 2,
  migrate: (state) => ({ ...state, migrated: true }),
  view: (state) => state,
});

class Walker {
  angle = 0;
  leader = undefined;
}

/** A crowd of bots, whose state has classes, shared objects, ids, a stream and exact sines. */
export const throng = defineGame({
  name: "throng",
  version: 1,
  seats: { min: 2, max: 24 },
  input: { x: axis() },
  classes: { Walker },
  exactMath: true,
  init: (ctx) => ({ walkers: ctx.seats.map(() => new Walker()), at: [] }),
  bot: ({ walkers }, seat) => ({ x: Math.sin(walkers[seat].angle + Math.random()) }),
  step(state, inputs, ctx) {
    for (const [seat, walker] of state.walkers.entries()) {
      walker.leader = ctx.random.stream("leaders").pick(state.walkers);
      walker.angle += inputs[seat].x + Math.cos(walker.leader.angle);
    }
    state.at = [ctx.id("step"), state.walkers[0].angle];
    if (ctx.frame === ctx.options.last) ctx.end(state.at);
  },
});

class Brush {}

const TILES = constant(Object.assign(new Uint8Array(4), { describe: () => "tiles" }));

/** Named properties that 0.1 did not save, and that a new match could not have. */
export const paint = defineGame({
  name: "paint",
  version: 1,
  seats: { min: 2, max: 2 },
  input: { x: axis() },
  init: () => ({ grid: Object.assign(new Uint8Array(64), { cell: (x) => x & 63 }), tiles: TILES, at: [0] }),
  step({ grid, at }, [{ x }], ctx) {
    at[0] += ++grid[grid.cell(ctx.frame)] * x;
    if (ctx.frame === 20) grid.tool = { brush: new Brush() };
    if (ctx.frame === 40) at.onChange = () => {};
    if (ctx.frame === ctx.options.last) ctx.end([...at]);
  },
});

/** It was stored with the grid's `cell` as a property, which no state can keep. */
export const stampsWith = (cell, properties) =>
  defineTurnGame({
    name: "stamps",
    version: 1,
    seats: { min: 2, max: 2 },
    init: () => ({ grid: Object.assign(new Uint8Array(64), properties), turns: 0 }),
    active: ({ turns }) => [turns % 2],
    step(state) {
      state.grid[(state.grid.cell ?? cell)(state.turns++)]++;
    },
  });

export const GAMES = { drift, bids, peek, throng, paint };

export const pack = (data) => (typeof data === "string" ? { text: data } : { hex: Buffer.from(data).toString("hex") });
export const unpack = ({ text, hex }) => text ?? new Uint8Array(Buffer.from(hex, "hex"));
