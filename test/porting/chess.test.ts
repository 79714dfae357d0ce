import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Chess } from "chess.js";
import { connect, defineGame, int } from "rollroom";
import { syncTest } from "rollroom/devtools";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { say, until } from "../sockets/harness.ts";
import { importSample, writeSample } from "../support/docs.ts";
import { startServer } from "../support/server.ts";

const nthMove = (board, n) => board.moves().at(n % board.moves().length);

test("the guide's chess.js game passes the sync test", async () => {
  const { chess } = await importSample("libraries", "chess");
  const { warnings } = await syncTest(chess, { frames: 12, rollback: 3, move: ({ board }) => nthMove(board, 7) });
  expect(warnings).toEqual([]);
});

test("so does chess.js in a tick game, which takes moves back", async () => {
  const game = defineGame({
    name: "blitz",
    version: 1,
    seats: { min: 1, max: 1 },
    input: { pick: int(0, 9) },
    classes: { Chess },
    init: () => ({ board: new Chess() }),
    step: ({ board }, [{ pick }], { frame }) =>
      void (frame % 4 === 3 ? board.undo() : board.move(nthMove(board, pick))),
  });
  expect((await syncTest(game, { frames: 12, rollback: 3 })).warnings).toEqual([]);
});

test("it plays to mate on workerd, through a reload, a restart and a late arrival", async () => {
  const file = writeSample("libraries", "chess");
  const entry = join(dirname(file), "server.ts");
  writeFileSync(
    entry,
    `import { createServer } from "rollroom/worker";
    import { chess } from "./game.ts";
    const server = createServer({ games: [chess] });
    export const { Room, Matchmaker } = server;
    export default server.app;`,
  );
  const [{ chess }, server] = await Promise.all([import(file), startServer({ entry })]);
  const clients = [];
  onTestFinished(async () => {
    for (const client of clients) client.close();
    await server.stop();
  });
  const enter = async (options) => {
    clients.push(await connect(chess, { url: server.url, WebSocket, ...options }));
    return clients.at(-1);
  };

  const white = await enter({});
  const first = await enter({ room: white.room });
  await say(white, "f3");
  await until(() => first.frame === 1);
  await expect(first.play("e4")).rejects.toMatchObject({ code: "illegal_move" });
  await say(first, "e5");
  first.close();
  const black = await enter({ room: white.room, token: first.token });
  await server.restart();
  await say(white, "g4");
  const late = await enter({ room: white.room, spectate: true });
  await until(() => late.state);
  expect(late.state.board.history()).toEqual(["f3", "e5", "g4"]);
  await say(black, "Qh4#");
  for (const client of [white, black, late]) {
    expect((await until(() => client.getSnapshot().end)).result).toEqual({ winner: 1 });
    expect(client.state.board.isCheckmate()).toBe(true);
  }
});
