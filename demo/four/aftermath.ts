import type { Client, Types } from "rollroom";
import { button, h, setText } from "../site/dom.ts";
import { records } from "./records.ts";
import { four } from "./rules.ts";
import { formatChange } from "./words.ts";

/** A match is recorded a moment after it has ended. */
const LOOK_AFTER_MS = [300, 1000, 4000];

/** Goes with a result: what it did to the player's rating, and a way not to meet the opponent again. */
export function aftermath(client: Client<Types<typeof four>>): HTMLElement {
  const element = h("span", "aftermath");
  const { roomKey: room, match } = client;

  async function fill(): Promise<void> {
    for (const wait of LOOK_AFTER_MS) {
      await new Promise((resolve) => setTimeout(resolve, wait));
      const game = (await records.finishedGames(four)).items.find((one) => one.room === room && one.match === match);
      if (!game) continue;
      // Only strangers are rated, and only strangers can be kept apart.
      const change = game.players.find(({ you }) => you)?.change;
      if (change === undefined) return;
      const opponent = game.players.findIndex(({ you }) => !you);
      return element.append(blockButton(game, opponent), h("b", {}, h("span", {}, "Rating "), formatChange(change)));
    }
  }
  // The game is in the list of past games later, so a failure here is not worth a message.
  if (client.seat >= 0) fill().catch(() => {});
  return element;
}

function blockButton(game: { room: string; match: number }, opponent: number): HTMLElement {
  let isBlocked = false;
  const control = button("Block", async () => {
    control.disabled = true;
    try {
      await records[isBlocked ? "unblock" : "block"](game, opponent);
      isBlocked = !isBlocked;
      setText(control, isBlocked ? "Unblock" : "Block");
    } catch (error) {
      alert((error as Error).message);
    }
    control.disabled = false;
  });
  control.title = "Quick match never pairs you with someone whom you have blocked.";
  return control;
}
