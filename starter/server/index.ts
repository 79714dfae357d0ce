import { createServer } from "rollroom/worker";
import { game } from "../src/game.ts";

const server = createServer({ allowGames: [game.identity.name] });

export const { Room, Matchmaker } = server;
export default server.app;
