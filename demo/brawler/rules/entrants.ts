import type { InitContext } from "rollroom";
import { newMind } from "./bot.ts";
import type { Options, Player } from "./payloads.ts";
import { FIGHTER_IDS, FIGHTERS } from "./roster.ts";
import { type Context, type Fighter, newLife, type State } from "./state.ts";
import { loseStocks, respawn } from "./stocks.ts";

const SKILLS = { easy: 0.25, normal: 0.6, hard: 1 };

/** Who a seat's player is in the fight, with what they did not choose filled in. */
export function entrant({ seat, player, bot }: { seat: number; player: Player | undefined; bot?: boolean }) {
  const fighter = player?.fighter ?? FIGHTER_IDS[seat % FIGHTER_IDS.length];
  return { fighter, name: player?.name || `${FIGHTERS[fighter].name}${bot ? " bot" : ""}` };
}

export function newFighter(seat: number, x: number, ctx: InitContext<Options, Player>): Fighter {
  const player = ctx.players[seat];
  const bot = ctx.bots.includes(seat);
  const { fighter: kind, name } = entrant({ seat, player, bot });
  const life = newLife(kind, x, 0);
  const { stocks } = ctx.options;
  // With a second spread, V8 would keep an object this large as a hash table, which is slow to step and to save.
  const fighter: Fighter = { seat, name, kind, stocks, knockouts: 0, eliminatedAt: 0, away: false, ...life };
  if (bot) fighter.mind = newMind(SKILLS[player?.level ?? "normal"]);
  return fighter;
}

/** Brings the fighters into line with who is in the room. `admit` is called for each newcomer. */
export function followSeats(state: State, ctx: Context, admit: Admit): void {
  for (const fighter of state.fighters) {
    fighter.away = ctx.seats[fighter.seat] === "away";
    if (ctx.left.includes(fighter.seat)) loseStocks(fighter, fighter.stocks, ctx);
  }
  for (const seat of ctx.joined) if (ctx.seats[seat] !== "empty") admit(state, seat, ctx);
  // Someone who takes a bot's seat is not in `ctx.joined`.
  for (const { seat, mind } of state.fighters) {
    if (mind && !ctx.bots.includes(seat) && ctx.seats[seat] !== "empty") admit(state, seat, ctx);
  }
}

export type Admit = (state: State, seat: number, ctx: Context) => void;

/** A newcomer falls from the sky with as few lives as anyone still fighting. */
export function dropIn(state: State, seat: number, ctx: Context): Fighter {
  const fighter = newFighter(seat, 0, ctx);
  for (const { stocks } of state.fighters) if (stocks > 0) fighter.stocks = Math.min(fighter.stocks, stocks);
  respawn(fighter, ctx);
  state.fighters = [...state.fighters.filter((other) => other.seat !== seat), fighter].sort((a, b) => a.seat - b.seat);
  return fighter;
}
