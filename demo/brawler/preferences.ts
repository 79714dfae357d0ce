import * as v from "valibot";
import { stored } from "../site/storage.ts";
import { player } from "./rules/payloads.ts";

export const preferences = {
  player: stored("localStorage", "brawler player", player, { name: "" }),
  sound: stored("localStorage", "brawler sound", v.boolean(), true),
  overlay: stored("localStorage", "brawler overlay", v.boolean(), false),
};
