import * as v from "valibot";
import { stored } from "../site/storage.ts";
import { options, player } from "./rules/payloads.ts";

const setup = v.object({ options, people: v.array(player), bots: v.pipe(v.array(player), v.maxLength(3)) });
const defaults = v.parse(options, {});

export const preferences = {
  /** The owner of this browser, online and against bots. */
  player: stored("localStorage", "brawler player", player, { name: "" }),
  /** How each kind of offline match was last set up. */
  bot: stored("localStorage", "brawler bot fight", setup, { options: defaults, people: [], bots: [{ name: "" }] }),
  couch: stored("localStorage", "brawler couch", setup, { options: defaults, people: [], bots: [] }),
  /** The token of the seat that was last given up. The browser still remembers it, but it leads back to nothing. */
  leftSeat: stored("localStorage", "brawler left seat", v.string(), ""),
  sound: stored("localStorage", "brawler sound", v.boolean(), true),
  overlay: stored("localStorage", "brawler overlay", v.boolean(), false),
};
