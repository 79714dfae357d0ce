import { createServerWithRecords, ranking } from "rollroom/records";
import { brawler } from "./brawler/rules/index.ts";
import { brawlerVersion1 } from "./brawler/rules/version-1.ts";
import { eights } from "./eights/rules.ts";
import { four } from "./four/rules.ts";
import { fourVersion1 } from "./four/version-1.ts";
import { sumo } from "./sumo/rules.ts";

const server = createServerWithRecords({
  games: [brawler, brawlerVersion1, four, fourVersion1, eights, sumo],
  rated: [ranking(four, { place: (seat, { winner }) => (seat === winner ? 1 : 2) })],
});

export const { Room, Matchmaker } = server;
export default server.app;
