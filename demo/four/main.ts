import { mountLobby } from "rollroom/ui";
import { sampleBoard } from "./board.ts";
import { home } from "./home.ts";
import { dropFromOldList } from "./old-list.ts";
import { records } from "./records.ts";
import { CLOCKS, four } from "./rules.ts";
import { table } from "./table.ts";
import { describeResult } from "./words.ts";

const main = document.querySelector("main") as HTMLElement;
const sample = main.appendChild(sampleBoard());
const room = new URLSearchParams(location.search).get("room");
await records.acceptTransfer().catch((error) => alert(error.message));
// A link that is pasted into this very page changes only the fragment.
addEventListener("hashchange", () => location.reload());
const list = room ? undefined : main.insertAdjacentElement("beforebegin", home());

const clock = {
  label: "Clock",
  values: [CLOCKS.slow, CLOCKS.quick],
  format: (seconds: number) => (seconds === CLOCKS.slow ? "Slow: a day a move" : `Quick: ${seconds} seconds a move`),
};
const client = await mountLobby(main, four, {
  ...records.options,
  // The game starts when the friend arrives, even if the host has closed the page by then.
  ready: true,
  // A second tab that took the free seat would start the game, and leave the friend only watching.
  secondTab: "ask",
  chat: true,
  optionChoices: { seconds: clock },
  // By then quick match has widened its search to 400 points either way.
  quickMatch: { options: { seconds: CLOCKS.quick }, botsAfter: 11_000 },
  describeResult,
  texts: { title: "Four in a row", create: "Start a game" },
});
list?.remove();
sample.replaceWith(table(client));
dropFromOldList(client.room);
// For the curious: try `client.state` in the console.
Object.assign(window, { client });
