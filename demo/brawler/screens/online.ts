import { joinByLink, keepSeat, type LinkOptions, quickMatch, RollroomError, rememberedToken } from "rollroom";
import * as v from "valibot";
import { button } from "../../site/dom.ts";
import { question, waiting } from "../../site/notice.ts";
import { onAbort, type Screen, watch } from "../../site/slot.ts";
import type { Brawler, BrawlerClient } from "../client.ts";
import { soloControls } from "../controls.ts";
import { addressOf, go, playOffline, show, showWhenReady } from "../navigation.ts";
import { preferences } from "../preferences.ts";
import { brawler } from "../rules/index.ts";
import { match } from "./match.ts";
import type { Mode } from "./mode.ts";

const STATUS_MS = 3000;

/** What a room's status is while it has a fight that this page can show. */
const fighting = v.object({
  game: v.object({ name: v.literal(brawler.identity.name), version: v.literal(brawler.identity.version) }),
  phase: v.literal("playing"),
  members: v.array(v.object({ seats: v.array(v.number()) })),
  match: v.object({ confirmedFrame: v.number() }),
});

/** Without a code, it makes a room. */
export function enterRoom(room?: string, spectate = false): Screen {
  return (signal) => {
    showWhenReady(signal, room ? followLink(room, spectate, signal) : join({ create: true, signal }));
    return waiting(room ? "Joining the room" : "Making a room", "", button("Fight offline instead", playOffline));
  };
}

/** A link to a running fight asks before it drops a newcomer in. */
async function followLink(room: string, spectate: boolean, signal: AbortSignal): Promise<Screen> {
  const fight = await runningFight(room, signal);
  const enter = (signal: AbortSignal) => join({ room, create: false, spectate, signal }, fight?.frame);
  const token = fight && rememberedToken(brawler, room);
  if (!fight?.hasRoom || spectate || (token && token !== preferences.leftSeat.get())) return enter(signal);

  const joining: Screen = (signal) => {
    showWhenReady(signal, enter(signal));
    return waiting("Joining the fight");
  };
  return () =>
    question(
      "Fight or watch?",
      "This fight has begun. You would start level with whoever is last, or wait for the next if it is nearly over.",
      button("Fight", () => show(joining), "primary"),
      button("Watch", () => show(enterRoom(room, true))),
    );
}

/** Undefined if the room has none, or does not say. Joining it then tells what is wrong. */
async function runningFight(room: string, signal: AbortSignal) {
  const status = await fetch(`/rooms/${encodeURIComponent(room)}`, {
    signal: AbortSignal.any([signal, AbortSignal.timeout(STATUS_MS)]),
  })
    .then((response) => response.json())
    .catch(() => undefined);
  if (!v.is(fighting, status)) return undefined;
  const people = status.members.flatMap(({ seats }) => seats).length;
  return { frame: status.match.confirmedFrame, hasRoom: people < brawler.identity.seats.max };
}

/** Someone who is too late for the running fight watches it, and sits down when it is over. */
async function join(options: LinkOptions<Brawler>, joinedAt?: number): Promise<Screen> {
  const asMe = { ...options, player: preferences.player.get(), ready: false };
  try {
    return inRoom(await joinByLink(brawler, asMe), { joinedAt });
  } catch (error) {
    if (!(error instanceof RollroomError && error.code === "match_started")) throw error;
    return inRoom(await joinByLink(brawler, { ...asMe, spectate: true }), { joinedAt, waitsForSeat: true });
  }
}

/** Drops into a running fight, or starts one: with a bot, if nobody has come within `botsAfter` milliseconds. */
export function findMatch(botsAfter: number): Screen {
  return (signal) => {
    const seated = quickMatch(brawler, { player: preferences.player.get(), botsAfter, backfill: true, signal });
    showWhenReady(
      signal,
      seated.then((client) => inRoom(keepSeat(brawler, client))),
    );
    return waiting(
      "Looking for an opponent",
      "If nobody comes you fight a bot, and the next visitor joins in.",
      button("Fight offline instead", playOffline),
      button("Cancel", () => go()),
    );
  };
}

function inRoom(client: BrawlerClient, arrival: Pick<Mode, "joinedAt" | "waitsForSeat"> = {}): Screen {
  return (signal) => {
    const { room } = client;
    const spectating = client.seat < 0;
    history.replaceState(null, "", addressOf(spectating && !arrival.waitsForSeat ? { room, watch: "" } : { room }));
    if (!spectating) onAbort(signal, () => preferences.leftSeat.set(client.token));
    if (arrival.waitsForSeat) sitDownAfterFight(client, signal);
    const controls = (stage: HTMLElement) => (spectating ? [] : [soloControls(stage)]);
    // `client.link` would keep the rest of the address that led here, such as "&watch".
    const link = new URL(addressOf({ room }), location.href).href;
    return match(client, { kind: spectating ? "watch" : "online", controls, link, ...arrival }, signal);
  };
}

function sitDownAfterFight(client: BrawlerClient, signal: AbortSignal): void {
  // The fight may be over already, and a screen cannot be replaced while it is being built.
  const sitDown = () => queueMicrotask(() => signal.aborted || show(enterRoom(client.room)));
  watch(client, signal, ({ status }) => (status === "ended" || status === "lobby") && sitDown());
}
