import { angle, axis, button, defineGame, defineTurnGame, int } from "../../client-sdk/index.ts";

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

export const GAMES = { drift, bids };

export const pack = (data) => (typeof data === "string" ? { text: data } : { hex: Buffer.from(data).toString("hex") });
export const unpack = ({ text, hex }) => text ?? new Uint8Array(Buffer.from(hex, "hex"));
