import { defineGame } from "rollroom";
import { dropIn, followSeats } from "./entrants.ts";
import { advance, bot, common, windDown } from "./index.ts";
import type { Input } from "./input.ts";
import { createMatch } from "./match.ts";
import type { Context, State } from "./state.ts";

// Rooms and replays of these versions need them.

function step(state: State, inputs: readonly Input[], ctx: Context): void {
  if (state.result) {
    windDown(state, state.result, ctx);
    return;
  }
  followSeats(state, ctx, dropIn);
  advance(state, inputs, ctx);
}

/** The same fight with no bots and no late arrivals. */
export const brawlerVersion1 = defineGame({ ...common, version: 1, init: createMatch, step });

/** It has no pause, and anyone may drop in at any time, unhurt. */
export const brawlerVersion2 = defineGame({ ...common, version: 2, dropIn: true, init: createMatch, bot, step });
