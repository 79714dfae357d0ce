import { mountLobby } from "rollroom/ui";
import { sampleBoard } from "./board.ts";
import { four } from "./rules.ts";
import { table } from "./table.ts";
import { describeResult } from "./words.ts";

const main = document.querySelector("main") as HTMLElement;
const sample = main.appendChild(sampleBoard());

const client = await mountLobby(main, four, {
  // The game starts when the friend arrives, even if the host has closed the page by then.
  ready: true,
  chat: true,
  describeResult,
  texts: { title: "Four in a row", create: "Start a game", needPlayers: "Send a friend the link, and come back later" },
});
sample.replaceWith(table(client));
// For the curious: try `client.state` in the console.
Object.assign(window, { client });
