import { type Connection, type ConnectionContext, Server } from "partyserver";
import { streamCompression } from "../../core/wire/compression.ts";
import type { Attachment, RoomHost } from "../../room/host.ts";
import { type Order, RoomLogic } from "../../room/room.ts";
import type { Alarm } from "../../room/storage/alarm.ts";
import { wakeGames } from "../../room/stored-room.ts";
import type { RoomBindings, ServerConfig } from "../config.ts";
import { advertSender } from "../matchmaker/stub.ts";
import { EventLoop } from "../runtime/event-loop.ts";
import { clearStorage, hasRoom, roomAlarm, roomStorage } from "../runtime/storage.ts";
import { factsOf } from "../runtime/upgrade.ts";
import { settingsOf } from "../settings.ts";
import { hookHost } from "./hooks.ts";
import { PARK, ParkedRelays } from "./parked-relays.ts";
import { type RoomQueries, roomQueries } from "./queries.ts";
import { keyOfObject, roomStub, type SocketFacts } from "./stub.ts";

/** A room that cannot start tries again, so that it still expires once a deploy has mended it. */
const RETRY_MS = 3_600_000;

/** Runs a room's logic on partyserver. */
export class RoomServer extends Server<RoomBindings & Cloudflare.Env> {
  static override options = { hibernate: true };
  /** Sockets show that the object slept, and was not restarted. One whose close wakes it is no longer listed. */
  hadSockets = this.ctx.getWebSockets().length > 0;
  readonly #config: ServerConfig;
  /** partyserver calls no other hook until `onStart` has set this. */
  #loop!: EventLoop<Attachment, RoomLogic>;
  readonly #parked = new ParkedRelays(this.ctx, (index) =>
    roomStub(this.env, settingsOf(this.#config, this.env), keyOfObject(this.name)).wakeRelay(index),
  );
  #alarm: Alarm | undefined;
  #isCleared = false;

  constructor(ctx: DurableObjectState, env: RoomBindings, config: ServerConfig) {
    super(ctx, env);
    this.#config = config;
  }

  override async onStart(): Promise<void> {
    try {
      await this.#start();
    } catch (error) {
      // The clients reconnect, and are then told why the room cannot start.
      for (const connection of this.getConnections()) connection.close(1012, "restart");
      if (hasRoom(this.ctx.storage)) await this.ctx.storage.setAlarm(Date.now() + RETRY_MS);
      else this.#noteExistence(false);
      throw error;
    }
  }

  override onConnect(connection: Connection, { request }: ConnectionContext): void {
    const { visitor, fromRelay: relay } = factsOf<SocketFacts>(request);
    const { logic } = this.#loop;
    if (relay) this.#parked.resume(relay.index, connection);
    this.#loop.open(connection, (socket, now) =>
      relay ? logic.openRelay(socket, relay.index, relay.resume, now) : logic.open(socket, visitor, now),
    );
  }

  override onMessage(connection: Connection, message: string | ArrayBuffer): void {
    if (message === PARK) this.#loop.replace(connection, (attachment) => this.#parked.park(connection, attachment));
    this.#loop.receive(connection, message);
  }

  override onClose(connection: Connection): void {
    this.#loop.close(connection);
  }

  override onAlarm(): void {
    this.#alarm?.forget();
    this.#loop.wake();
  }

  /** The room first does whatever is due, so that the answers are current. */
  queries(): RoomQueries | undefined {
    this.#loop.wake();
    return roomQueries(this.#loop.logic, keyOfObject(this.name));
  }

  /** Resolves once what the order did is durable. */
  async obey(order: Order): Promise<void> {
    const { logic } = this.#loop;
    const { refusal } = logic;
    this.#loop.wake();
    logic.obey(order, Date.now());
    this.#loop.wake();
    await this.ctx.storage.sync();
    if (logic.refusal !== refusal) throw logic.refusal?.cause;
    if (order.type === "erase" && hasRoom(this.ctx.storage) && !logic.exists)
      throw new Error("Storage refused to erase a room.");
  }

  async #start(): Promise<void> {
    const { ctx, env } = this;
    const key = keyOfObject(this.name);
    const requestWake = () => this.#loop?.wake();
    const storage = roomStorage(ctx.storage);
    const settings = settingsOf(this.#config, env);
    const host: RoomHost = {
      ...hookHost(this.#config, ctx, env, key, requestWake),
      settings,
      storage,
      games: await wakeGames(this.#config.games ?? [], storage),
      allowGames: this.#config.allowGames,
      advertise: advertSender(ctx, env, key),
      compress: (bytes, done) =>
        streamCompression.compress(bytes, (compressed) => {
          done(compressed);
          requestWake();
        }),
      requestWake,
      entropy,
    };
    this.#alarm = await roomAlarm(ctx.storage, requestWake);
    this.#loop = new EventLoop<Attachment, RoomLogic>(ctx, {
      silenceSeconds: settings.silenceSeconds,
      survivors: this.getConnections(),
      start: (survivors) => new RoomLogic(host, Date.now(), [...survivors, ...this.#parked.survivors], this.hadSockets),
      afterEvent: (logic) => {
        this.#noteExistence(logic.exists);
        this.#alarm?.wakeBy(logic.deadlines.alarm, Date.now());
      },
    });
  }

  /**
   * As it starts, partyserver stores the object's name, for an alarm that comes without one. Even that is billed as
   * storage, so it is cleared while there is no room. When a room is created, starting a bare server stores it again.
   */
  #noteExistence(exists: boolean): void {
    if (exists && this.#isCleared) this.ctx.waitUntil(new Server(this.ctx, this.env).setName(this.name));
    if (!exists && !this.#isCleared) {
      clearStorage(this.ctx.storage);
      this.#alarm?.forget();
    }
    this.#isCleared = !exists;
  }
}

function entropy(): number {
  const [high, low] = crypto.getRandomValues(new Uint32Array(2));
  return (high >>> 16) * 2 ** 32 + low;
}
