import { createServer } from "rollroom/worker";
import { brawler } from "./brawler/rules/index.ts";
import { four } from "./four/rules.ts";

const server = createServer({ games: [brawler, four] });

export const { Room, Matchmaker } = server;
export default server.app;
