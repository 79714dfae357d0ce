import { createServer } from "rollroom/worker";

const server = createServer({
  origins: ["https://friend.example"],
  authorize: ({ auth, action }) => auth !== "banned" && (auth !== "player" || action === "connect"),
});

export const { Room, Matchmaker } = server;
export default server.app;
