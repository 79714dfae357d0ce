import { mountLobby } from "rollroom/ui";
import { h } from "../site/dom.ts";
import { showArena } from "./arena.ts";
import { SEATS, sumo } from "./rules.ts";
import { colourOf } from "./sprites.ts";
import { CONTROLS, describeResult, GOAL, SCORING } from "./words.ts";

const main = document.querySelector("main") as HTMLElement;
for (let seat = 0; seat < SEATS; seat++) main.style.setProperty(`--rollroom-seat-${seat}`, colourOf(seat, "bot"));

const client = await mountLobby(main, sumo, {
  // Bots take every seat that is left, and give way to whoever comes later.
  bots: SEATS - 1,
  quickMatch: { botsAfter: 1000, backfill: true },
  intro: h("section", {}, h("p", {}, GOAL), h("small", {}, `${SCORING} ${CONTROLS}`)),
  describeResult,
  texts: {
    title: "Sumo for 32",
    quickMatch: "Play now",
    create: "Play with friends",
    invite: "A friend takes a bot's seat",
  },
});
showArena(main, client);
// For the curious: try `client.stats` in the console.
Object.assign(window, { client });
