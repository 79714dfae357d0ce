import { button, defineGame, defineTurnGame, int } from "../../client-sdk/index.ts";

/** Every input, event and random draw leaves a mark on this state, so any difference in the log shows. */
export function tallyGame(overrides = {}) {
  return defineGame({
    name: "tally",
    version: 1,
    seats: { min: 2, max: 4 },
    input: { move: int(-1, 1), jump: button() },
    init: (ctx) => ({
      mix: ctx.random.int(0, 999),
      x: ctx.seats.map(() => 0),
      held: ctx.seats.map(() => false),
      presses: ctx.seats.map(() => 0),
      awayFrames: ctx.seats.map(() => 0),
      happened: [],
    }),
    step: tallyStep,
    ...overrides,
  });
}

export function tallyStep(state, inputs, ctx) {
  inputs.forEach(({ move, jump }, seat) => {
    state.x[seat] += move;
    if (jump && !state.held[seat]) state.presses[seat]++;
    if (jump) state.mix ^= ctx.random.int(0, 255);
    if (ctx.seats[seat] === "away") state.awayFrames[seat]++;
    state.held[seat] = jump;
    state.mix = (state.mix * 31 + move + 2) % 1_000_003;
  });
  for (const seat of ctx.joined) state.happened.push({ frame: ctx.frame, joined: seat, player: ctx.players[seat] });
  for (const seat of ctx.left) state.happened.push({ frame: ctx.frame, left: seat });
  for (const command of ctx.commands) state.happened.push({ frame: ctx.frame, ...command });
  if (ctx.frame === ctx.options.endAt) ctx.end({ mix: state.mix });
}

export const tally = tallyGame();

/** Seats say digits, in turn or all together. The command "resign" ends it. */
export function digitsGame({ together = false, ...overrides } = {}) {
  return defineTurnGame({
    name: "digits",
    version: 1,
    seats: { min: 2, max: 4 },
    init: (ctx) => ({ seats: ctx.seats.flatMap((status, seat) => (status === "empty" ? [] : seat)), turns: [] }),
    active: ({ seats, turns }) => (together ? seats : [seats[turns.length % seats.length]]),
    legal: (_state, _seat, move) => (Number.isInteger(move) && move >= 0 && move <= 9) || "Say one digit.",
    step(state, moves, ctx) {
      state.seats = state.seats.filter((seat) => !ctx.left.includes(seat));
      const resigned = ctx.commands.find(({ data }) => data === "resign");
      if (resigned) return ctx.end({ resigned: resigned.seat });
      if (ctx.commands.length + ctx.left.length > 0) return;
      state.turns.push({ moves: [...moves], timedOut: [...ctx.timedOut], roll: ctx.random.int(0, 1e9) });
      ctx.emit("turn", state.turns.length);
      if (state.turns.length === ctx.options.turns) ctx.end({ turns: state.turns.length });
    },
    ...overrides,
  });
}

/** The tally game with a bot. Its state notes each change of the seats that the bot plays. */
export function botTally(overrides = {}) {
  return tallyGame({
    init: (ctx) => ({ ...tally.rules.init(ctx), bots: [[...ctx.bots]], thoughts: 0 }),
    bot(state, _seat, ctx) {
      state.thoughts++;
      return { move: 1, jump: ctx.random.chance(0.1) };
    },
    step(state, inputs, ctx) {
      tallyStep(state, inputs, ctx);
      if (`${ctx.bots}` !== `${state.bots.at(-1)}`) state.bots.push([...ctx.bots]);
    },
    ...overrides,
  });
}

/** The digits game with a bot that says 7. */
export const botDigits = (overrides = {}) => digitsGame({ bot: () => 7, ...overrides });

/** Bytes that no compression shortens, and that are the same each time. */
export function noise(length) {
  const bytes = new Uint8Array(length);
  for (let at = 0, word = 1; at < length; at++) bytes[at] = (word = (Math.imul(word, 1664525) + 1013904223) | 0) >>> 24;
  return bytes;
}
