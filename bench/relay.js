// The least that a Durable Object can do with a message: pass it to the room's other sockets.
import { DurableObject } from "cloudflare:workers";

export class Room extends DurableObject {
  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  webSocketMessage(sender, message) {
    for (const socket of this.ctx.getWebSockets()) if (socket !== sender) socket.send(message);
  }
}

/** The test server binds one. */
export class Matchmaker extends DurableObject {}

export default { fetch: (request, env) => env.Room.getByName(request.url).fetch(request) };
