import type { Types } from "rollroom";
import type { LabSubject } from "rollroom/devtools";
import { createBot } from "../brawler/bot.ts";
import { brawler } from "../brawler/rules/index.ts";
import { COUNTDOWN_FRAMES } from "../brawler/rules/match.ts";

/** What the lab plays: two bots, in a fight long enough to study. */
export const subject: LabSubject<Types<typeof brawler>> = {
  game: brawler,
  bot: createBot,
  options: { stocks: 5, seconds: 300 },
  players: [
    { name: "A", fighter: "fox" },
    { name: "B", fighter: "golem" },
  ],
  skipFrames: COUNTDOWN_FRAMES,
  corrupt({ fighters: [, fighter] }) {
    fighter.x += fighter.x > 0 ? -220 : 220;
    fighter.damage += 50;
  },
};
