import { RollroomError, runningGame } from "../../core/errors.ts";
import type { Game } from "../../core/game/game.ts";
import { MAX_CRASH_MESSAGE_LENGTH } from "../../core/limits.ts";
import { type Hello, PROTOCOL, type RoomMessage, type WireData } from "../../core/wire/messages.ts";
import { downlink } from "../../core/wire/records.ts";
import type { Status } from "../client.ts";
import { Departure } from "./departure.ts";
import type { DrivenGame, Driver } from "./driver.ts";
import { Link, type Transport } from "./link.ts";
import { Loader } from "./loader.ts";
import { Lobby } from "./lobby.ts";
import { Notifier } from "./notifier.ts";
import { resolveOptions, type SessionOptions } from "./options.ts";
import { errorOf } from "./problems.ts";
import { type CommandQueue, RequestQueue } from "./request-queue.ts";
import { RoomInfo } from "./room-info.ts";
import { SessionClient } from "./session-client.ts";

/**
 * A client's logic. It makes the parts and routes what the room sends to them, while `client` does the same for the
 * author's calls. It does no I/O and reads only the clock that it is given: its host calls `opened`, `receive`, `dropped` and `wake`, and it
 * answers through the transport.
 */
export class Session {
  readonly client: SessionClient;
  readonly options: SessionOptions;
  readonly events = new Notifier();
  readonly link: Link;
  readonly room: RoomInfo;
  readonly driver: Driver;
  readonly commands: CommandQueue;
  error: RollroomError | undefined;

  readonly #transport: Transport;
  readonly #lobby: Lobby;
  readonly #loader: Loader;
  #closed = false;
  #departure: Departure | undefined;
  /** The room dropped this client for not reading. It would be dropped again if it came back before the next update. */
  #reconnectOnUpdate = false;

  constructor(game: Game, given: SessionOptions, transport: Transport) {
    const { events } = this;
    const onLoaded = (error?: RollroomError) => this.#handle(() => error && this.close(error));
    const options = resolveOptions(game, given);
    const link = new Link(transport, options.now, (data) => this.#handle(() => this.#read(data)));
    const room = new RoomInfo(game, options.maxRollback, onLoaded);
    const lobby = new Lobby(link, room, events);
    const driver = new (game as DrivenGame).Driver(game as DrivenGame, options, link, room, events);
    const commands: CommandQueue = new RequestQueue(link, room, driver.match);
    this.options = options;
    this.link = link;
    this.room = room;
    this.driver = driver;
    this.commands = commands;
    this.#transport = transport;
    this.#lobby = lobby;
    this.#loader = new Loader(options.load, link, room, onLoaded);
    this.client = new SessionClient(this, { options, events, link, room, lobby, driver, commands });
  }

  get game(): Game {
    return this.room.game;
  }

  get status(): Status {
    const phase = this.room.view?.phase;
    if (this.#closed) return "closed";
    if (!phase) return "connecting";
    if (this.link.stage !== "ready") return "reconnecting";
    const { number, nextIsArriving, finished, expected } = this.driver.match;
    const current =
      number !== undefined && !nextIsArriving && (phase === "ended" || (phase === "playing" && !finished));
    if (current) return finished ? "ended" : "playing";
    return phase === "lobby" || (phase === "ended" && !expected) ? "lobby" : "loading";
  }

  /** Resolves when a new session has its seat, and rejects if it cannot get one. Events wait until the author can listen. */
  whenSeated(signal?: AbortSignal): Promise<void> {
    const { events, driver, room } = this;
    const abort = () => {
      // A seat that the token already held is kept, since this attempt did not take it.
      if (!this.options.returning) this.link.sendAtOnce({ type: "leave", ifNew: true });
      this.close(new RollroomError("aborted", "The attempt to connect was aborted.", { cause: signal?.reason }));
      events.deliver();
    };
    events.held = true;
    return new Promise((resolve, reject) => {
      events.onDeliver = () => {
        // A turn game has its state by the time that the author gets the client.
        const catchingUp = !driver.update && driver.match.expected && !driver.match.live;
        if (!this.error && (!room.view || catchingUp)) return;
        events.onDeliver = undefined;
        signal?.removeEventListener("abort", abort);
        if (this.error) return reject(this.error);
        resolve();
        setTimeout(() => {
          events.held = false;
          events.flush();
        });
      };
      if (signal?.aborted) abort();
      else signal?.addEventListener("abort", abort);
    });
  }

  opened(): void {
    if (this.#closed) this.#departure?.opened();
    else this.link.greet(this.#hello);
  }

  get #hello(): Hello {
    const { options } = this;
    const { view, localSeats } = this.room;
    return {
      type: "hello",
      protocol: PROTOCOL,
      game: this.game.identity,
      token: options.token,
      host: options.host,
      returning: (!options.spectate || options.host === true) && (view !== undefined || options.returning === true),
      create: !view && options.create !== false,
      localSeats: options.spectate ? 0 : localSeats.length || (options.localSeats ?? 1),
      ready: options.ready ?? true,
      player: options.player,
      maxRollback: options.maxRollback,
      options: options.options,
      late: options.late,
      bots: view ? undefined : (options.bots as unknown[]),
      gather: options.gather,
      seat: options.seat,
      listed: options.listed,
      resume: this.driver.match.resume,
      offlineMs: this.link.offlineMs,
    };
  }

  receive(data: WireData): void {
    this.#departure?.receive(data);
    if (!this.#closed) this.link.receive(data);
  }

  dropped(): void {
    if (this.link.stage === "down") return;
    this.#handle(() => this.#goOffline());
  }

  wake(): void {
    if (this.#closed) this.#departure?.wake();
    else this.link.wake();
  }

  update(): void {
    this.events.held = false;
    if (this.#reconnectOnUpdate && !this.#closed) this.#transport.reconnect();
    this.#reconnectOnUpdate = false;
    this.#handle(() => this.driver.update?.());
  }

  /** The client closes at once. Its transport stays until the room has heard. */
  leave(): Promise<boolean> {
    if (this.#closed) return this.#departure?.left ?? Promise.resolve(false);
    const isDown = this.link.stage === "down";
    const isMember = this.room.member !== undefined;
    if (isMember) {
      const hello = { ...this.#hello, resume: undefined, offlineMs: 0 };
      this.#departure = new Departure(this.#transport, this.options.now, hello);
    }
    this.link.sendAtOnce({ type: "leave" });
    this.#shutDown(undefined);
    if (isMember && isDown) this.#transport.reconnect();
    return this.#departure?.left ?? Promise.resolve(true);
  }

  close(error?: RollroomError): void {
    if (this.#closed) this.#departure?.finish(false);
    else this.#shutDown(error);
  }

  #shutDown(error: RollroomError | undefined): void {
    this.#closed = true;
    this.error = error;
    this.#goOffline();
    if (!this.#departure) this.#transport.close();
    this.driver.close(error ?? new RollroomError("closed", "The client was closed before the room answered."));
    if (error) this.events.emit("error", error);
  }

  #goOffline(): void {
    this.link.dropped();
    this.driver.dropped();
    this.events.changed();
  }

  /** Work that throws leaves the state half stepped, so it closes the client. */
  #handle(work: () => void): void {
    if (this.#closed) return;
    let crash: RollroomError | undefined;
    try {
      runningGame(() => {
        work();
        if (!this.#closed) this.#advance();
      });
    } catch (thrown) {
      const error = thrown as RollroomError;
      // A desync, or content that differs from the others', is a fault of this client and not a crash of the rules.
      if (error.code !== "desync" && error.code !== "game_mismatch") {
        crash = error;
        this.#reportCrash(error);
      }
      this.close(error);
    }
    this.events.deliver();
    if (crash && !this.events.held && !this.events.isHeard("error")) throw crash;
  }

  #advance(): void {
    this.#loader.advance();
    this.driver.advance(this.#loader.loaded);
    this.commands.send();
    this.driver.send();
  }

  /** The inputs go first, so that the others can reach the same frame and see whether it throws for them too. */
  #reportCrash({ code, message }: RollroomError): void {
    const { room, driver, link } = this;
    if (code === "bad_message" || !driver.update || !room.isSeated || !room.inMatch || link.stage !== "ready") return;
    driver.flushInputs?.();
    const frame = driver.match.nextIsArriving ? 0 : driver.match.frame;
    link.sendAtOnce({ type: "crashed", frame, message: message.slice(0, MAX_CRASH_MESSAGE_LENGTH) });
  }

  #read(data: WireData): void {
    if (typeof data === "string") this.#receiveMessage(JSON.parse(data));
    else {
      for (const record of downlink.decode(data)) {
        if (record.type === "pong") this.link.pong(record.id);
        else this.driver.receiveRecord(record);
      }
    }
  }

  #receiveMessage(message: RoomMessage): void {
    switch (message.type) {
      case "welcome":
        this.room.welcome(message);
        this.link.welcomed(message.messagesPerSecond);
        this.#lobby.welcome(message.lastRequest);
        this.#loader.welcome();
        this.commands.welcome(message.lastCommand);
        break;
      case "room":
      case "change":
        this.#lobby.roomChanged(this.room.receive(message, this.options.now()));
        this.#loader.roomChanged();
        this.events.changed();
        break;
      case "done":
        this.link.answered();
        if (message.of === "command") this.commands.answer(message.id, message.problem && errorOf(message.problem));
        if (message.of === "request") this.#lobby.answer(message.id, message.problem && errorOf(message.problem));
        break;
      case "ended":
        message.end = this.room.readEnd(message.end);
        break;
      case "message":
        this.#lobby.receiveChat(message);
        break;
      case "refused":
        this.events.emit("error", errorOf(message.problem));
        break;
      case "error":
        if (message.problem.code === "too_slow") this.#droppedAsTooSlow();
        else this.close(errorOf(message.problem));
    }
    this.driver.receiveMessage(message);
  }

  #droppedAsTooSlow(): void {
    this.#goOffline();
    this.#reconnectOnUpdate = this.driver.update !== undefined;
    if (this.#reconnectOnUpdate) this.#transport.close();
    else this.#transport.reconnect();
  }
}
