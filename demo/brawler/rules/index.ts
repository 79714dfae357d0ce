import { defineGame, json } from "rollroom";
import * as v from "valibot";
import { act, listen } from "./actions.ts";
import { think } from "./bot.ts";
import { resolveHits } from "./combat.ts";
import { admitFairly, isPaused, noteLosses, takesNewcomers } from "./comings.ts";
import { followSeats } from "./entrants.ts";
import { type Input, input, noInput } from "./input.ts";
import { checkFinish, countDown, createMatch } from "./match.ts";
import { type Effects, options, player, type Result } from "./payloads.ts";
import { jostle, moveBody } from "./physics.ts";
import { moveShots } from "./shots.ts";
import { STAGES } from "./stages.ts";
import { type Comings, type Context, type State, TICK_RATE } from "./state.ts";
import { awaitRespawn, checkBounds } from "./stocks.ts";

export { entrant } from "./entrants.ts";
export { type Input, noInput } from "./input.ts";
export { livingDamage } from "./match.ts";
export {
  BOT_LEVELS,
  type Effects,
  MAX_NAME_LENGTH,
  type Options,
  type Player,
  type Result,
  type Standing,
} from "./payloads.ts";
export { FIGHTER_IDS, FIGHTERS, type FighterId } from "./roster.ts";
export { STAGE_IDS, STAGES, type StageId } from "./stages.ts";
export type { Fighter, State } from "./state.ts";

/** What all versions share. */
export const common = {
  name: "brawler",
  seats: { min: 2, max: 4 },
  tickRate: TICK_RATE,
  input,
  options,
  player,
  result: json<Result>(),
  effects: json<Effects>(),
};

export const brawler = defineGame({
  ...common,
  version: 3,
  command: v.picklist(["pause", "resume"]),
  init: (ctx): State => ({ ...createMatch(ctx), comings: { mostStocks: ctx.options.stocks, pause: 0 } }),
  dropIn: takesNewcomers,
  bot,
  step(state, inputs, ctx) {
    if (state.result) return windDown(state, state.result, ctx);
    const comings = state.comings as Comings;
    noteLosses(state, comings, ctx);
    followSeats(state, ctx, admitFairly);
    if (!isPaused(comings, ctx)) advance(state, inputs, ctx);
  },
});

export function bot(state: State, seat: number, ctx: Context): Partial<Input> {
  const mind = state.fighters.find((fighter) => fighter.seat === seat)?.mind;
  // With a stream each, a wrong guess that changes one bot's plans leaves the others' dice alone.
  const dice = ctx.random.stream(seat);
  return mind ? think(mind, state, seat, () => dice.float()) : {};
}

export function advance(state: State, inputs: readonly Input[], ctx: Context): void {
  if (state.phase === "countdown") countDown(state, ctx);
  else fight(state, inputs, ctx);
  checkFinish(state, ctx);
}

function fight(state: State, inputs: readonly Input[], ctx: Context): void {
  const stage = STAGES[state.stage];
  state.clock--;
  for (const fighter of state.fighters) {
    listen(fighter, inputs[fighter.seat]);
    if (fighter.action === "out") awaitRespawn(fighter, ctx);
    else if (fighter.hitStop > 0) fighter.hitStop--;
    else {
      act(fighter, state, ctx);
      moveBody(fighter, stage, ctx);
      checkBounds(fighter, state, ctx);
    }
  }
  jostle(state.fighters, stage);
  moveShots(state, ctx);
  resolveHits(state, ctx);
}

/** The result is settled. Those still on the stage come to rest while the last knockout plays. */
export function windDown(state: State, result: Result, ctx: Context): void {
  for (const fighter of state.fighters) {
    if (fighter.action === "out") continue;
    fighter.hitStop = 0;
    listen(fighter, noInput());
    act(fighter, state, ctx);
    moveBody(fighter, STAGES[state.stage], ctx);
  }
  moveShots(state, ctx);
  if (--state.wait === 0) ctx.end(result);
}
