import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket, WebSocketServer } from "ws";

/**
 * A loopback proxy in front of a loopback server, which causes symptoms:
 * - `answer(response)` replaces the server's answer to every request;
 * - `rewrite(answer)` may change an answer's `headers` and `body`;
 * - `upgrade: false` fails every socket, and `opened(socket)` sees each;
 * - `hold(data)` says for how long a message from the room, and all behind it, are held up;
 * - `extras` lets extra sockets through, and they are never held up.
 */
export async function startSickProxy(port, { answer, rewrite, upgrade = true, opened, hold, extras } = {}) {
  const server = createServer(async (request, response) => {
    if (answer) return answer(response);
    const passed = Object.entries(request.headers).filter(([name]) => name === "origin" || name === "rollroom-auth");
    const fetched = await fetch(`http://127.0.0.1:${port}${request.url}`, { headers: passed });
    const time = fetched.headers.get("Room-Time");
    const result = { headers: time ? { "Room-Time": time } : {}, body: Buffer.from(await fetched.arrayBuffer()) };
    rewrite?.(result);
    response.writeHead(fetched.status, result.headers).end(result.body);
  });
  const sockets = new WebSocketServer({ server, verifyClient: () => upgrade });
  sockets.on("connection", (client, { url, headers: { origin, "sec-websocket-protocol": protocols } }) => {
    const room = new WebSocket(`ws://127.0.0.1:${port}${url}`, protocols?.split(/, */), { origin });
    const isOpen = new Promise((resolve) => room.on("open", resolve));
    let queue = Promise.resolve();
    const later = (ms, action) => {
      const due = ms > 0 && sleep(ms);
      queue = queue.then(() => due).then(action);
    };
    let isExtra = false;
    client.on("message", (data, binary) => {
      isExtra ||= !binary && String(data).startsWith('{"type":"extra",');
      if (isExtra && !extras) client.terminate();
      else isOpen.then(() => room.send(data, { binary }));
    });
    room.on("message", (data, binary) =>
      later(!isExtra && hold?.(binary ? data : String(data)), () => client.send(data, { binary })),
    );
    room.on("close", () => later(0, () => client.close()));
    client.on("close", () => isOpen.then(() => room.close()));
    for (const socket of [client, room]) socket.on("error", () => {});
    opened?.(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    stop() {
      for (const client of sockets.clients) client.terminate();
      server.close();
      server.closeAllConnections();
    },
  };
}
