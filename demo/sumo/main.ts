import { mountLobby } from "rollroom/ui";
import { showArena } from "./arena.ts";
import { SEATS, sumo } from "./rules.ts";

const main = document.querySelector("main") as HTMLElement;

const client = await mountLobby(main, sumo, {
  // Bots take every seat that is left, and give way to whoever comes later.
  bots: SEATS - 1,
  quickMatch: { botsAfter: 1000, backfill: true },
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
