import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";

/** A loopback TCP proxy to a loopback port that delays each direction by `latency` milliseconds, in order. */
export async function startProxy(targetPort: number, latency: number) {
  const sockets = new Set<Socket>();

  function forward(from: Socket, to: Socket): void {
    let queue = Promise.resolve();
    const later = (action: () => void) => {
      const due = sleep(proxy.latency);
      queue = queue.then(() => due).then(action);
    };
    sockets.add(from);
    from.on("data", (chunk) => later(() => to.writable && to.write(chunk)));
    // An error is followed by a close.
    from.on("error", () => {});
    from.on("close", () => {
      sockets.delete(from);
      later(() => to.end());
    });
  }

  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: "127.0.0.1", port: targetPort, noDelay: true });
    forward(client, upstream);
    forward(upstream, client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  const proxy = {
    url: `http://127.0.0.1:${port}`,
    port,
    /** May be changed at any time. */
    latency,
    /** Breaks every connection, and goes on taking new ones. */
    cut(): void {
      for (const socket of sockets) socket.destroy();
    },
    async stop(): Promise<void> {
      server.close();
      proxy.cut();
      await once(server, "close");
    },
  };
  return proxy;
}
