import { type Connection, type ConnectionContext, Server } from "partyserver";
import type { Attachment } from "../../room/host.ts";
import { looksShort } from "../../room/matchmaking/short-code.ts";
import { roomNotFound } from "../../room/membership/admission.ts";
import { RoomLogic } from "../../room/room.ts";
import type { Alarm } from "../../room/storage/alarm.ts";
import { KEYS } from "../../room/storage/format.ts";
import { wakeGames } from "../../room/wake-games.ts";
import { type AudienceObject, audienceObject, servesAudience } from "./audience.ts";
import { CLAIM_PATH, keyOfObject, MAY_FORWARD } from "./call-room.ts";
import type { RoomBindings, ServerConfig } from "./config.ts";
import { callerOf, chargeCreation } from "./creation-limit.ts";
import { EventLoop } from "./event-loop.ts";
import { Forwarding } from "./forwarding.ts";
import { refusal, wantsSocket } from "./refusal.ts";
import { readRelayCall } from "./relay-object.ts";
import { roomHost } from "./room-host.ts";
import { readRoom } from "./room-reads.ts";
import { resolveServerSettings } from "./server-settings.ts";
import { Sockets } from "./sockets.ts";
import { roomAlarm, roomStorage } from "./storage.ts";

/** Where partyserver stores an object's name as it starts, for the wake-ups that come without one. */
const NAME_KEY = "__ps_name";
/** A room that cannot start tries again, so that it still expires once a deploy has mended it. */
const RETRY_MS = 3_600_000;

interface Running {
  logic: RoomLogic;
  loop: EventLoop<Attachment, string | undefined>;
  alarm: Alarm;
}

/** Only the routes call it, with requests of their own making: no client's header or query gets here. */
export abstract class RoomObject<Env extends RoomBindings> extends Server<Env & Cloudflare.Env> {
  static override options = { hibernate: true };
  protected abstract readonly config: ServerConfig<Env>;

  #running: Running | undefined;
  /** Set in an object that is no room, but a room's usher or one of its relays. */
  #audience: AudienceObject | undefined;
  #existed: boolean | undefined;
  readonly #forwarding = new Forwarding(this.ctx.storage, this.env);

  /** Whatever can fail does so here, since partyserver would answer with the stack. */
  override async fetch(request: Request): Promise<Response> {
    try {
      if (servesAudience(this.ctx.id.name)) {
        this.#audience ??= audienceObject(this.name, this.env, this.#settings);
        return await this.#audience.fetch(request);
      }
      const claims = new URL(request.url).pathname === CLAIM_PATH;
      if (this.#isVacant) await this.#chargeMiss(request, claims);
      // Another request may have taken the code while this one was being counted.
      const isVacant = this.#isVacant && this.ctx.getWebSockets().length === 0;
      if (claims && !isVacant) return new Response(null, { status: 409 });
      if (isVacant && request.headers.has(MAY_FORWARD)) await this.#forwarding.begin(this.name, this.#settings, claims);
      if (this.#forwarding.isActive) return await this.#forwarding.answer(request, this.#settings);

      await this.__unsafe_ensureInitialized();
      if (wantsSocket(request)) return await super.fetch(request);
      const { logic, loop } = this.#running as Running;
      loop.wake();
      return readRoom(logic, keyOfObject(this.name), new URL(request.url));
    } catch (error) {
      return refusal(request, error);
    }
  }

  override async onStart(): Promise<void> {
    const { ctx, config } = this;
    try {
      const settings = this.#settings;
      const wake = () => this.#running?.loop.wake();
      const [alarm, games] = await Promise.all([
        roomAlarm(ctx.storage, wake),
        wakeGames(config.games ?? [], roomStorage(ctx.storage)),
      ]);
      const sockets = new Sockets<Attachment>(ctx, settings.silenceSeconds);
      const survivors = Array.from(this.getConnections(), (connection) => {
        const socket = sockets.add(connection);
        return { socket, attachment: socket.attachment };
      });
      const logic = new RoomLogic(
        { ...roomHost(config, settings, ctx, this.env, keyOfObject(this.name), wake), games },
        Date.now(),
        survivors,
      );
      const loop = new EventLoop(ctx, sockets, logic, (deadlines) => {
        if (this.#noteExistence(logic.exists)) alarm.forget();
        alarm.wakeBy(deadlines.alarm, Date.now());
      });
      this.#running = { logic, loop, alarm };
    } catch (error) {
      // They come back, and are told why.
      for (const connection of this.getConnections()) connection.close(1012, "restart");
      if (ctx.storage.kv.get(KEYS.room) === undefined) this.#noteExistence(false);
      else await ctx.storage.setAlarm(Date.now() + RETRY_MS);
      throw error;
    }
  }

  override onConnect(connection: Connection, { request }: ConnectionContext): void {
    if (!this.#running) return;
    const { logic, loop } = this.#running;
    const url = new URL(request.url);
    const relay = readRelayCall(url);
    if (relay) loop.accept(connection, (socket, now) => logic.openRelay(socket, relay.index, relay.resume, now));
    else loop.open(connection, url.searchParams.get("user") ?? undefined);
  }

  override onMessage(connection: Connection, message: string | ArrayBuffer): void {
    this.#running?.loop.receive(connection, message);
  }

  override onClose(connection: Connection): void {
    this.#running?.loop.close(connection);
  }

  /** partyserver keeps quiet about a connection that was lost, which is just what a room must know. */
  override async webSocketError(socket: WebSocket): Promise<void> {
    await this.webSocketClose(socket, 1006, "", false);
  }

  override alarm(): Promise<void> {
    return this.#forwarding.isActive ? this.#forwarding.review() : super.alarm();
  }

  override onAlarm(): void {
    this.#running?.alarm.forget();
    this.#running?.loop.wake();
  }

  get #isVacant(): boolean {
    return this.ctx.storage.kv.get(KEYS.room) === undefined && !this.#forwarding.isActive;
  }

  /** Counts a request for a code that has no room, and throws unless it may create one. */
  async #chargeMiss(request: Request, claims: boolean): Promise<void> {
    const creates = claims || wantsSocket(request);
    if (creates || looksShort(this.name)) await chargeCreation(this.env, callerOf(request), this.#settings);
    if (!creates) throw roomNotFound();
  }

  get #settings() {
    return resolveServerSettings(this.config.settings, this.env.ROLLROOM_SETTINGS);
  }

  /** Even a name is billed as storage, so it is kept only while there is a room. Returns whether it cleared storage. */
  #noteExistence(exists: boolean): boolean {
    const gone = !exists && this.#existed !== false;
    if (exists && this.#existed === false) this.ctx.storage.kv.put(NAME_KEY, this.name);
    if (gone) roomStorage(this.ctx.storage).clear();
    this.#existed = exists;
    return gone;
  }
}
