import { defineGame, json } from "rollroom";
import { CHEER_FRAMES, common, newMatch, newRound, ROUNDS, SEATS, takeStandingBot, wrestle } from "./rules.ts";

const ZEROS = Array.from({ length: SEATS }, () => 0);
const NO_NEWCOMERS = { grace: ZEROS, missed: ZEROS };

/** Rooms and replays of this version need it. A newcomer has their bot's points and no grace, and the lower seat wins a tie. */
export const sumoVersion1 = defineGame({
  ...common,
  version: 1,
  dropIn: true,
  result: json<{ winner: number }>(),
  init: newMatch,
  step(state, inputs, ctx) {
    const { wrestlers, scores, people } = state;
    for (let seat = 0; seat < SEATS; seat++) {
      const status = ctx.seats[seat];
      const isPerson = status === "away" || (status === "playing" && !ctx.bots.includes(seat));
      if (isPerson && !people[seat]) takeStandingBot(state, seat);
      people[seat] = isPerson;
    }
    if (state.countdown > 0) return void state.countdown--;

    const standing = wrestlers.filter(({ fallen }) => fallen === 0);
    if (standing.length === 1) {
      for (const wrestler of wrestlers) if (wrestler.fallen > 0) wrestler.move();
      if (state.cheer++ === 0) scores[standing[0].id] += SEATS;
      if (state.cheer < CHEER_FRAMES) return;
      if (state.round === ROUNDS) ctx.end({ winner: scores.indexOf(Math.max(...scores)) });
      else Object.assign(state, newRound(state.round + 1, ctx.random));
      return;
    }

    wrestle(state, standing, inputs, ctx, NO_NEWCOMERS);
  },
});
