import { connectLocal } from "rollroom";
import { waiting } from "../../site/notice.ts";
import { type Screen, watch } from "../../site/slot.ts";
import { couchControls, soloControls } from "../controls.ts";
import { showWhenReady } from "../navigation.ts";
import { preferences } from "../preferences.ts";
import { brawler } from "../rules/index.ts";
import { match } from "./match.ts";

type Kind = "bot" | "couch";

/** A match with no network, set up as it was the last time. */
export function offlineFight(kind: Kind): Screen {
  return (signal) => {
    showWhenReady(signal, setUp(kind));
    return waiting("Get ready");
  };
}

async function setUp(kind: Kind): Promise<Screen> {
  const { options, people, bots } = preferences[kind].get();
  const couch = kind === "couch";
  const localSeats = couch ? 2 : 1;
  const client = await connectLocal(brawler, {
    options,
    localSeats,
    // Alone, there must be somebody to fight.
    bots: couch || bots.length > 0 ? bots.slice(0, brawler.identity.seats.max - localSeats) : 1,
    ready: false,
  });
  const players = couch ? people.slice(0, localSeats) : [preferences.player.get()];
  for (const [index, player] of players.entries()) client.setPlayer(player, index);
  const controls = (stage: HTMLElement) => (couch ? couchControls(stage) : [soloControls(stage)]);

  return (signal) => {
    watch(client, signal, ({ options, seats }) => {
      const playersOf = (bots: boolean) =>
        seats.filter(({ bot }) => bot === bots).map(({ player }) => player ?? { name: "" });
      if (options) preferences[kind].set({ options, people: playersOf(false), bots: playersOf(true) });
    });
    return match(client, { kind, controls, offline: client }, signal);
  };
}
