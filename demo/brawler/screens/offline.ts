import { connectLocal } from "rollroom";
import { h } from "../../site/dom.ts";
import { waiting } from "../../site/notice.ts";
import type { Screen } from "../../site/slot.ts";
import { createBot } from "../bot.ts";
import { entrant } from "../client.ts";
import { couchControls, soloControls } from "../controls.ts";
import { show, showWhenReady } from "../navigation.ts";
import { preferences } from "../preferences.ts";
import { brawler, FIGHTER_IDS } from "../rules/index.ts";
import { match } from "./match.ts";
import { meetStrangers } from "./online.ts";

const BOT_SKILL = 0.6;
const CHALLENGER_MS = 15_000;

/** Nobody waits: the bot fight starts at once, and gives way if a person turns up in its first moments. */
export function fightNow(signal: AbortSignal): HTMLElement {
  showWhenReady(
    signal,
    againstBot().then((fight) => (signal) => {
      const searching = h("p", "searching", "Looking for a human challenger…");
      meetStrangers(CHALLENGER_MS, signal).then(show, () => searching.remove());
      return h("div", {}, fight(signal), searching);
    }),
  );
  return waiting("Get ready");
}

export function botFight(signal: AbortSignal): HTMLElement {
  showWhenReady(signal, againstBot());
  return waiting("Get ready");
}

export function couchFight(signal: AbortSignal): HTMLElement {
  showWhenReady(signal, onOneCouch());
  return waiting("Get ready");
}

async function againstBot(): Promise<Screen> {
  const client = await connectLocal(brawler, { localSeats: 2, ready: false });
  const player = preferences.player.get();
  const rivals = FIGHTER_IDS.filter((id) => id !== entrant({ seat: 0, player }).fighter);
  client.setPlayer(player, 0);
  client.setPlayer({ name: "Bot", fighter: rivals[Math.floor(Math.random() * rivals.length)] }, 1);
  client.setReady(true);

  function controls(stage: HTMLElement) {
    const bot = createBot(1, Date.now(), BOT_SKILL);
    return [soloControls(stage), { read: () => bot(client.state), dispose() {} }];
  }
  return (signal) => match(client, { kind: "bot", controls, clock: client }, signal);
}

async function onOneCouch(): Promise<Screen> {
  const client = await connectLocal(brawler, { localSeats: 2, ready: false });
  return (signal) => match(client, { kind: "couch", controls: couchControls, clock: client }, signal);
}
