import { button, defineGame, defineTurnGame, int, json } from "rollroom";

const walking = {
  version: 1,
  input: { move: int(-1, 1), stop: button() },
  options: json<{ stage?: string; laps?: number }>(),
  init: (ctx) => ({ x: ctx.seats.map(() => ctx.random.int(0, 99)), trail: 0 }),
  step(state, inputs, ctx) {
    for (const [seat, { move }] of inputs.entries()) {
      state.x[seat] += move;
      state.trail = (state.trail * 31 + state.x[seat] + ctx.random.int(0, 9)) | 0;
    }
    if (inputs.some(({ stop }) => stop)) ctx.end({ trail: state.trail });
  },
};

/** `trail` depends on every input there has been. The match ends when someone presses stop. */
export const walk = defineGame({ ...walking, name: "walk", seats: { min: 2, max: 2 } });
export const parade = defineGame({ ...walking, name: "parade", seats: { min: 2, max: 4 } });

export const jam = defineGame({
  ...walking,
  name: "jam",
  seats: { min: 2, max: 3 },
  dropIn: true,
  player: json<{ name?: string }>(),
  bot: () => ({ move: 1 }),
});

const talking = {
  version: 1,
  seats: { min: 2, max: 2 },
  move: json<string>(),
  init: () => ({ words: [] as string[] }),
  active: ({ words }) => [words.length % 2],
  step({ words }, moves, ctx) {
    words.push(ctx.timedOut.length > 0 ? "(silence)" : moves[words.length % 2]);
    if (words.at(-1) === "end" || words.join().endsWith("(silence),(silence)")) ctx.end(words);
  },
};

/** Two players say a word each in turn, until one says "end" or both stay silent. */
export const story = defineTurnGame({ ...talking, name: "story" });
export const hastyStory = defineTurnGame({ ...talking, name: "hasty-story", turnSeconds: 2 });
/** Each player sees only how many words there are, and the ones that they said. */
export const whispers = defineTurnGame({
  ...talking,
  name: "whispers",
  view: ({ words }, seat) => ({ count: words.length, mine: words.filter((_, index) => index % 2 === seat) }),
});
export const botStory = defineTurnGame({ ...talking, name: "bot-story", bot: () => "and", botSeconds: 0.2 });

/** Each move adds what the level says. */
export const maze = defineTurnGame({
  name: "maze",
  version: 1,
  seats: { min: 1, max: 1 },
  content: ({ options }) => new Promise((resolve) => setTimeout(resolve, 50, { stride: options.level.length })),
  init: () => ({ at: 0 }),
  active: () => [0],
  step(state, _moves, ctx) {
    state.at += ctx.content.stride;
    if (ctx.frame === 1) ctx.end(state.at);
  },
});
