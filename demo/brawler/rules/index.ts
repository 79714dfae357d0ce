import { defineGame, json } from "rollroom";
import { act, listen } from "./actions.ts";
import { think } from "./bot.ts";
import { resolveHits } from "./combat.ts";
import { followSeats } from "./entrants.ts";
import { type Input, input, noInput } from "./input.ts";
import { checkFinish, countDown, createMatch } from "./match.ts";
import { type Effects, options, player, type Result } from "./payloads.ts";
import { jostle, moveBody } from "./physics.ts";
import { moveShots } from "./shots.ts";
import { STAGES } from "./stages.ts";
import { type Context, type State, TICK_RATE } from "./state.ts";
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

/** What both versions share. */
export const common = {
  name: "brawler",
  seats: { min: 2, max: 4 },
  tickRate: TICK_RATE,
  input,
  options,
  player,
  result: json<Result>(),
  effects: json<Effects>(),
  init: createMatch,
  step,
};

export const brawler = defineGame({
  ...common,
  version: 2,
  dropIn: true,
  bot(state, seat, ctx) {
    const mind = state.fighters.find((fighter) => fighter.seat === seat)?.mind;
    // With a stream each, a wrong guess that changes one bot's plans leaves the others' dice alone.
    const dice = ctx.random.stream(seat);
    return mind ? think(mind, state, seat, () => dice.float()) : {};
  },
});

function step(state: State, inputs: readonly Input[], ctx: Context): void {
  if (state.result) {
    windDown(state, state.result, ctx);
    return;
  }
  followSeats(state, ctx);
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
function windDown(state: State, result: Result, ctx: Context): void {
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
