import { defineGame } from "rollroom";
import { common } from "./index.ts";

/** The same fight with no bots and no late arrivals. Rooms and replays of this version need it. */
export const brawlerVersion1 = defineGame({ ...common, version: 1 });
