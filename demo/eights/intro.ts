import type { Client } from "rollroom";
import * as v from "valibot";
import { button, h } from "../site/dom.ts";
import { stored } from "../site/storage.ts";
import type { Eights } from "./rules.ts";

const MOST_TABLES = 3;

export const RULES = [
  "Play a card that matches the suit or the rank. An eight is wild, and names the suit. If nothing fits, draw one, then play or pass.",
  "Go out first to score the cards that the others hold: 50 for an eight, 10 for a picture, and the rest their number.",
];

/** The tables at which this browser has a match in progress, the latest first. */
const tables = stored("localStorage", "eights tables", v.array(v.string()), []);

function setInProgress(room: string, isInProgress: boolean): void {
  const others = tables.get().filter((other) => other !== room);
  tables.set(isInProgress ? [room, ...others].slice(0, MOST_TABLES) : others);
}

/** For the lobby's first screen: the way back to each table, and the rules. */
export function intro(): HTMLElement {
  const asked = new URLSearchParams(location.search).get("room");
  // It is listed again once it turns out to be there still.
  if (asked) setInProgress(asked, false);
  const waysBack = (asked ? [] : tables.get()).map((room) =>
    button(`Back to table ${room}`, () => location.assign(`?${new URLSearchParams({ room })}`), "primary"),
  );
  // On a phone that is on its side, open rules would push the way in off the screen.
  const text = h("section", {}, ...RULES.map((rule) => h("small", {}, rule)));
  const rules = h("details", { open: innerHeight >= 480 }, h("summary", {}, "How to play"), text);
  return h("section", {}, ...waysBack, rules);
}

export function rememberTable(client: Client<Eights>): void {
  function note(): void {
    const { status, error } = client.getSnapshot();
    const seatIsKept = status === "reconnecting" || error?.code === "replaced" || error?.outdated;
    if (client.seat >= 0 && !seatIsKept) setInProgress(client.room, status === "playing" || status === "loading");
  }
  client.subscribe(note);
  note();
}
