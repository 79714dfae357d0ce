import { createServer } from "rollroom/worker";
import { brawler } from "./brawler/rules/index.ts";

const server = createServer({ games: [brawler] });

export const { Room, Matchmaker } = server;
export default server.app;
