import { axis, button, defineGame, type InitContext, json, type Random, type StepContext, type Types } from "rollroom";
import * as v from "valibot";
import { think } from "./bot.ts";
import { Floor } from "./floor.ts";
import { START_RADIUS, Wrestler } from "./wrestler.ts";

export const SEATS = 32;
export const ROUNDS = 3;
export const POINTS_PER_PUSH = 3;
const COUNTDOWN_FRAMES = 180;
export const CHEER_FRAMES = 180;
const GROWTH = 0.45;
const MAX_RADIUS = 8;
const LOUD_BUMP = 0.8;
/** With only bots left, the floor goes this many times as fast, so that nobody watches them for long. */
const HURRY = 4;
export const GRACE_FRAMES = 180;
/** A newcomer is held within this share of the floor while the grace lasts. */
const GRACE_REACH = 0.7;
/** In the last round a newcomer is let in while this many bots stand, since some will fall before they have joined. */
const SPARE_BOTS = 8;

interface Match {
  round: number;
  /** Frames until the round begins. */
  countdown: number;
  /** Frames since the round was decided. */
  cheer: number;
  floor: Floor;
  wrestlers: Wrestler[];
  scores: number[];
  /** Which seats are people's, even if they are away and the bot is standing in. */
  people: boolean[];
}

interface Newcomers {
  /** For each seat, the frames for which its newcomer can neither be touched nor fall. */
  grace: number[];
  /** For each seat, how many fell in this round before its player came. Those earn it no points. */
  missed: number[];
}

type State = Match & Newcomers;

type Effects = { bump: { x: number; y: number; speed: number }; fell: { seat: number; by: number | null } };

/** What both versions share. */
export const common = {
  name: "sumo",
  seats: { min: SEATS, max: SEATS },
  standIn: true,
  classes: { Floor, Wrestler },
  exactMath: true,
  input: { x: axis({ steps: 4 }), y: axis({ steps: 4 }), shove: button() },
  player: v.object({ name: v.optional(v.string()) }),
  effects: json<Effects>(),
  bot: ({ wrestlers, floor }: Match, seat: number, { frame }: { frame: number }) =>
    think(wrestlers[seat], wrestlers, floor, frame),
};

export const sumo = defineGame({
  ...common,
  version: 2,
  result: json<{ winner: number | null; scores: number[] }>(),
  init: (ctx): State => ({ ...newMatch(ctx), grace: ctx.seats.map(() => 0), missed: ctx.seats.map(() => 0) }),
  // A newcomer needs a round still to come, or a standing bot to take over.
  dropIn: ({ round, wrestlers, people }) =>
    round < ROUNDS || wrestlers.filter(({ id, fallen }) => fallen === 0 && !people[id]).length >= SPARE_BOTS,

  step(state, inputs, ctx) {
    const { wrestlers, scores, people, grace, missed } = state;
    for (let seat = 0; seat < SEATS; seat++) {
      const status = ctx.seats[seat];
      const isPerson = status === "away" || (status === "playing" && !ctx.bots.includes(seat));
      if (grace[seat] > 0) grace[seat]--;
      if (isPerson && !people[seat]) welcome(state, seat);
      people[seat] = isPerson;
    }
    if (state.countdown > 0) return void state.countdown--;

    const standing = wrestlers.filter(({ fallen }) => fallen === 0);
    if (standing.length === 1) {
      for (const wrestler of wrestlers) if (wrestler.fallen > 0) wrestler.move();
      if (state.cheer++ === 0) scores[standing[0].id] += SEATS - missed[standing[0].id];
      if (state.cheer < CHEER_FRAMES) return;
      if (state.round === ROUNDS) return ctx.end({ winner: soleLeader(scores), scores });
      Object.assign(state, newRound(state.round + 1, ctx.random));
      missed.fill(0);
      return;
    }

    wrestle(state, standing, inputs, ctx, state);
  },
});

export type Sumo = Types<typeof sumo>;

/** One frame of a round that is not yet decided. */
export function wrestle(
  { wrestlers, floor, scores, people }: Match,
  standing: readonly Wrestler[],
  inputs: readonly Parameters<Wrestler["steer"]>[0][],
  ctx: Pick<StepContext<unknown, unknown, unknown, unknown, Effects>, "emit">,
  { grace, missed }: Newcomers,
): void {
  floor.age += standing.some(({ id }) => people[id]) ? 1 : HURRY;
  for (let index = 0; index < standing.length; index++) {
    const one = standing[index];
    one.steer(inputs[one.id]);
    if (grace[one.id] > 0) continue;
    for (let next = index + 1; next < standing.length; next++) {
      const other = standing[next];
      const speed = grace[other.id] > 0 ? 0 : one.collide(other);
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
  for (const wrestler of standing) if (grace[wrestler.id] > 0) holdWithin(wrestler, GRACE_REACH * edge);
  const falling = standing.filter(({ reach }) => reach > edge).sort((a, b) => b.reach - a.reach);
  // If the last few go together, the one nearest the middle has won.
  for (const wrestler of falling.slice(0, standing.length - 1)) {
    const { id, pusher } = wrestler;
    wrestler.fallen = 1;
    // A point for each rival that it outlasted.
    scores[id] += SEATS - standing.length - missed[id];
    if (pusher) {
      scores[pusher.id] += POINTS_PER_PUSH;
      pusher.radius = Math.min(MAX_RADIUS, pusher.radius + GROWTH);
    }
    ctx.emit("fell", { seat: id, by: pusher?.id ?? null }, { key: id, confirmed: true });
  }
}

export function newMatch(ctx: InitContext): Match {
  return {
    ...newRound(1, ctx.random),
    scores: ctx.seats.map(() => 0),
    people: ctx.seats.map((_, seat) => !ctx.bots.includes(seat)),
  };
}

export function newRound(round: number, random: Random) {
  const places = random.shuffle(Array.from({ length: SEATS }, (_, place) => place));
  const wrestlers = places.map((place, seat) => new Wrestler(seat, place, SEATS));
  return { round, countdown: COUNTDOWN_FRAMES, cheer: 0, floor: new Floor(), wrestlers };
}

/** Null if several share the best score. */
function soleLeader(scores: readonly number[]): number | null {
  const best = Math.max(...scores);
  return scores.indexOf(best) === scores.lastIndexOf(best) ? scores.indexOf(best) : null;
}

/** A newcomer has nothing that the bot earned, and a moment to find themselves. A round that is won stays won. */
function welcome(state: State, seat: number): void {
  const fallen = state.wrestlers.filter(({ fallen }) => fallen > 0).length;
  if (fallen < SEATS - 1) takeStandingBot(state, seat);
  state.wrestlers[seat].radius = START_RADIUS;
  state.scores[seat] = 0;
  state.missed[seat] = fallen;
  state.grace[seat] = GRACE_FRAMES;
}

function holdWithin(wrestler: Wrestler, limit: number): void {
  const { reach } = wrestler;
  if (reach <= limit) return;
  wrestler.x *= limit / reach;
  wrestler.y *= limit / reach;
}

/** Someone who takes over a bot that has fallen changes places with the safest bot that has not. */
export function takeStandingBot({ wrestlers, people }: Match, seat: number): void {
  const mine = wrestlers[seat];
  const [spare] = wrestlers.filter(({ id, fallen }) => !people[id] && fallen === 0).sort((a, b) => a.reach - b.reach);
  if (mine.fallen === 0 || !spare) return;
  [wrestlers[seat], wrestlers[spare.id]] = [spare, mine];
  [mine.id, spare.id] = [spare.id, seat];
}
