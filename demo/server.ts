import { createServer } from "rollroom/worker";
import { brawler, brawlerVersion1 } from "./brawler/rules/index.ts";
import { eights } from "./eights/rules.ts";
import { four, fourVersion1 } from "./four/rules.ts";

const server = createServer({ games: [brawler, brawlerVersion1, four, fourVersion1, eights] });

export const { Room, Matchmaker } = server;
export default server.app;
