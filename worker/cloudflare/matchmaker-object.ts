import { DurableObject } from "cloudflare:workers";
import { mintRoomCode } from "../../core/room-code.ts";
import { Pool } from "../../room/matchmaking/pool.ts";
import type { Ticket } from "../../room/matchmaking/ticket.ts";
import type { RoomBindings, ServerConfig } from "./config.ts";
import { type CreationCounter, countCreation } from "./creation-limit.ts";
import { EventLoop } from "./event-loop.ts";
import { refusal } from "./refusal.ts";
import { resolveServerSettings } from "./server-settings.ts";
import { Sockets } from "./sockets.ts";
import { roomStorage } from "./storage.ts";

/** One for each game and region. It stores nothing: those who wait carry their tickets on their sockets. */
export abstract class MatchmakerObject<Env extends RoomBindings> extends DurableObject<Env> implements CreationCounter {
  protected abstract readonly config: ServerConfig<Env>;
  #started: EventLoop<Ticket> | undefined;

  override fetch(request: Request): Response {
    try {
      const loop = this.#loop;
      const { 0: client, 1: server } = new WebSocketPair();
      this.ctx.acceptWebSocket(server);
      loop.open(server);
      return new Response(null, { status: 101, webSocket: client });
    } catch (error) {
      return refusal(request, error);
    }
  }

  override webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): void {
    this.#loop.receive(socket, message);
  }

  override webSocketClose(socket: WebSocket): void {
    this.#loop.close(socket);
  }

  override webSocketError(socket: WebSocket): void {
    this.#loop.close(socket);
  }

  countCreation(limit: number): Promise<boolean> {
    return countCreation(this.ctx.storage, limit);
  }

  override alarm(): void {
    roomStorage(this.ctx.storage).clear();
  }

  get #loop(): EventLoop<Ticket> {
    this.#started ??= this.#start();
    return this.#started;
  }

  #start(): EventLoop<Ticket> {
    const settings = resolveServerSettings(this.config.settings, this.env.ROLLROOM_SETTINGS);
    const sockets = new Sockets<Ticket>(this.ctx, settings.silenceSeconds);
    const survivors = this.ctx
      .getWebSockets()
      .filter(({ readyState }) => readyState === WebSocket.OPEN)
      .map((raw) => sockets.add(raw))
      .map((socket) => ({ socket, ticket: socket.attachment }));
    return new EventLoop(this.ctx, sockets, new Pool({ ...settings, mintRoomCode }, Date.now(), survivors));
  }
}
