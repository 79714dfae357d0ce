import { defineGame, json } from "rollroom";
import {
  CHEER_FRAMES,
  common,
  GROWTH,
  HURRY,
  LOUD_BUMP,
  MAX_RADIUS,
  newMatch,
  newRound,
  POINTS_PER_PUSH,
  ROUNDS,
  SEATS,
  takeStandingBot,
} from "./rules.ts";

/** Rooms and replays of this version need it. A newcomer has their bot's points and no grace, and the lower seat wins a tie. */
export const sumoVersion1 = defineGame({
  ...common,
  version: 1,
  result: json<{ winner: number }>(),
  init: newMatch,
  step(state, inputs, ctx) {
    const { wrestlers, floor, scores, people } = state;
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

    floor.age += standing.some(({ id }) => people[id]) ? 1 : HURRY;
    for (let index = 0; index < standing.length; index++) {
      const one = standing[index];
      one.steer(inputs[one.id]);
      for (let next = index + 1; next < standing.length; next++) {
        const other = standing[next];
        const speed = one.collide(other);
        if (speed < LOUD_BUMP) continue;
        ctx.emit(
          "bump",
          { x: (one.x + other.x) / 2, y: (one.y + other.y) / 2, speed },
          { key: one.id * SEATS + other.id },
        );
      }
    }
    for (const wrestler of wrestlers) wrestler.move();
    const edge = floor.radius;
    const falling = standing.filter(({ reach }) => reach > edge).sort((a, b) => b.reach - a.reach);
    // If the last few go together, the one nearest the middle has won.
    for (const wrestler of falling.slice(0, standing.length - 1)) {
      const { id, pusher } = wrestler;
      wrestler.fallen = 1;
      // A point for each rival that it outlasted.
      scores[id] += SEATS - standing.length;
      if (pusher) {
        scores[pusher.id] += POINTS_PER_PUSH;
        pusher.radius = Math.min(MAX_RADIUS, pusher.radius + GROWTH);
      }
      ctx.emit("fell", { seat: id, by: pusher?.id ?? null }, { key: id, confirmed: true });
    }
  },
});
