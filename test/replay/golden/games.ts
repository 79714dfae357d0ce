import { axis, button, defineGame, defineTurnGame, int, math } from "../../../client-sdk/index.ts";

// Frozen, as are the files beside this one. If those stop verifying, so have the replays that players have kept.

export const orbit = defineGame({
  name: "orbit",
  version: 1,
  seats: { min: 2, max: 3 },
  dropIn: true,
  input: { turn: int(-1, 1), thrust: axis(), fire: button() },
  init: (ctx) => ({
    ships: ctx.seats.map(() => ({ x: ctx.random.float(-9, 9), heading: 0 })),
    shots: new Map(),
    away: new Uint16Array(3),
    said: [],
  }),
  step(state, inputs, ctx) {
    for (const [seat, { turn, thrust, fire }] of inputs.entries()) {
      const ship = state.ships[seat];
      ship.heading += turn / 10;
      ship.x += math.cos(ship.heading) * thrust;
      if (fire) state.shots.set(seat, (state.shots.get(seat) ?? 0) + ctx.random.int(1, 6));
      if (ctx.seats[seat] === "away") state.away[seat]++;
    }
    state.said.push(...ctx.commands.map(({ data }) => data), ...ctx.joined.map((seat) => ctx.players[seat].name));
    if (ctx.frame === ctx.options.lastFrame)
      ctx.end({ shots: [...state.shots], away: [...state.away], said: state.said });
  },
});

export const pig = defineTurnGame({
  name: "pig",
  version: 1,
  seats: { min: 2, max: 2 },
  turnSeconds: 5,
  init: () => ({ scores: [0, 0], turns: 0, timeouts: 0 }),
  active: ({ turns }) => [turns % 2],
  legal: (_state, _seat, dice) => dice >= 1 && dice <= 3,
  step(state, moves, ctx) {
    const seat = state.turns++ % 2;
    state.timeouts += ctx.timedOut.length;
    for (let die = 0; die < (moves[seat] ?? 0); die++) state.scores[seat] += ctx.random.int(1, 6);
    if (state.turns === 8) ctx.end({ scores: state.scores, timeouts: state.timeouts });
  },
});
