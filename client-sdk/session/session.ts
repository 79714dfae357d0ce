import { RollroomError, runningGame } from "../../core/errors.ts";
import type { Game } from "../../core/game.ts";
import { isTurnGame } from "../../core/identity.ts";
import { range } from "../../core/numbers.ts";
import { KEEP_ALIVE, PROTOCOL, type RoomMessage, type RoomView, type WireData } from "../../core/wire/messages.ts";
import { downlink } from "../../core/wire/records.ts";
import type { Status } from "../client.ts";
import { Events } from "../events.ts";
import { InputLatch } from "../input-latch.ts";
import { newStats } from "../stats.ts";
import type { SessionContext, SessionEvents, SessionOptions } from "./context.ts";
import type { SideChannel } from "./extensions.ts";
import { Follower } from "./follower.ts";
import { Link, type Transport } from "./link.ts";
import { Lobby } from "./lobby.ts";
import { resolveOptions } from "./options.ts";
import { Requests } from "./requests.ts";
import { Turns } from "./turns.ts";

/**
 * A client's logic. It does no I/O and sets no timer: its host calls `opened`, `receive`, `dropped` and `wake`, and it
 * answers through the transport.
 */
export class Session implements SessionContext {
  readonly game: Game;
  readonly options: SessionOptions;
  readonly stats = newStats();
  readonly events = new Events<SessionEvents>();
  readonly link: Link;
  latches: InputLatch[];
  readonly follower = new Follower(this);
  readonly requests = new Requests(this);
  readonly lobby = new Lobby(this, (error) => this.#handle(() => error && this.close(error)));
  readonly turns: Turns | undefined;
  readonly sideChannel: SideChannel | undefined;
  seats: readonly number[] = [];
  member: number | undefined;
  room: RoomView | undefined;
  error: RollroomError | undefined;
  /** Counts changes to anything that the snapshot shows. */
  revision = 0;
  /** For the host, which must hear of changes even while events are held. */
  onAnnounce: (() => void) | undefined;

  readonly #transport: Transport;
  #closed = false;
  /** The room dropped this client for not reading, so it comes back only once it is updated again. */
  #dozing = false;
  #awaitsView = false;
  #announcedRevision = 0;

  constructor(game: Game, options: SessionOptions, transport: Transport) {
    this.game = game;
    this.options = resolveOptions(game, options);
    this.link = new Link(transport, options.now, this.stats);
    this.latches = range(options.spectate ? 0 : (options.localSeats ?? 1)).map(() => new InputLatch(game.layout));
    this.turns = isTurnGame(game.identity) ? new Turns(this) : undefined;
    this.#transport = transport;
    this.sideChannel = options.direct?.open(this);
  }

  get status(): Status {
    const { room, follower } = this;
    if (this.#closed) return "closed";
    if (!room) return "connecting";
    if (this.link.stage !== "ready") return "reconnecting";
    const { play } = follower;
    const current = play && !follower.upcoming && (room.phase === "ended" || (room.phase === "playing" && !play.ended));
    if (current) return play.ended ? "ended" : "playing";
    return room.phase === "lobby" || (room.phase === "ended" && !follower.expectsMatch) ? "lobby" : "loading";
  }

  changed(): void {
    this.revision++;
  }

  opened(): void {
    const { options } = this;
    if (this.#closed) return;
    this.link.greet({
      type: "hello",
      protocol: PROTOCOL,
      game: this.game.identity,
      token: options.token,
      returning: !options.spectate && (this.room !== undefined || options.returning === true),
      create: !this.room && options.create !== false,
      localSeats: this.latches.length,
      ready: options.ready ?? true,
      player: options.player,
      maxRollback: options.maxRollback,
      options: options.options,
      late: options.late,
      gather: options.gather,
      resume: this.follower.resume,
    });
  }

  receive(data: WireData): void {
    this.#handle(() => {
      this.link.heard(data);
      if (data === KEEP_ALIVE.response) return;
      if (typeof data === "string") this.#hear(JSON.parse(data));
      else {
        for (const record of downlink.decode(data)) {
          if (record.type === "pong") this.link.pong(record.id);
          else this.follower.receive(record);
        }
      }
    });
  }

  dropped(): void {
    if (this.link.stage === "down") return;
    this.#handle(() => this.#goOffline());
  }

  wake(): void {
    if (!this.#closed) this.link.wake();
  }

  update(): void {
    this.events.held = false;
    if (this.#dozing && !this.#closed) this.#transport.reconnect();
    this.#dozing = false;
    this.#handle(() => this.follower.update());
  }

  close(error?: RollroomError): void {
    if (this.#closed) return;
    this.#closed = true;
    this.error = error;
    this.#goOffline();
    this.#transport.close();
    this.sideChannel?.close();
    this.requests.settleMove(error ?? new RollroomError("closed", "The client was closed before the room answered."));
    this.follower.play?.engine.world.dispose();
    if (error) this.events.emit("error", error);
  }

  /** Delivers the events that have gathered. */
  announce(): void {
    if (this.revision !== this.#announcedRevision) this.events.emit("change", undefined);
    this.#announcedRevision = this.revision;
    this.onAnnounce?.();
    this.events.flush();
  }

  #goOffline(): void {
    this.link.dropped();
    this.follower.dropped();
    this.changed();
  }

  /** Nobody updates a turn game. It reads whenever it runs at all, so it comes straight back. */
  #doze(): void {
    this.#goOffline();
    this.#dozing = !this.turns;
    if (this.#dozing) this.#transport.close();
    else this.#transport.reconnect();
  }

  /** Work that throws leaves the state half stepped, so it closes the client. */
  #handle(work: () => void): void {
    if (this.#closed) return;
    let failure: RollroomError | undefined;
    try {
      runningGame(() => {
        work();
        if (!this.#closed) this.#advance();
      });
    } catch (error) {
      failure = error as RollroomError;
      this.close(failure);
    }
    this.announce();
    if (failure && !this.events.held && !this.events.isHeard("error")) throw failure;
  }

  #advance(): void {
    const { follower, lobby, turns } = this;
    lobby.advance();
    const wentLive = (lobby.loaded || !follower.upcoming) && follower.adopt();
    const engine = follower.play?.engine;
    if (turns && engine) {
      do follower.update();
      while (engine.settled < Math.min(engine.log.confirmed, follower.play?.end?.frame ?? Number.POSITIVE_INFINITY));
      if (wentLive) turns.invalidate();
      turns.follow(engine.world, follower.live);
    }
    if (wentLive) this.requests.resend();
    this.sideChannel?.advance();
  }

  #hear(message: RoomMessage): void {
    const { follower } = this;
    switch (message.type) {
      case "welcome":
        this.member = message.member;
        this.seats = message.seats;
        // A token brings back all the seats that it holds, however many were asked for.
        this.latches = this.seats.map((_, index) => this.latches[index] ?? new InputLatch(this.game.layout));
        this.stats.maxRollback = this.options.maxRollback ?? message.maxRollback;
        this.#awaitsView = true;
        this.link.welcomed();
        this.requests.welcome(message);
        follower.welcome(message);
        break;
      case "room":
        this.lobby.receive(message.room, this.#awaitsView);
        this.#awaitsView = false;
        break;
      case "begin":
        follower.begin(message);
        break;
      case "live":
        follower.markLive();
        break;
      case "turn":
        this.turns?.receive(message.turns);
        break;
      case "done":
        this.requests.done(message, this.turns);
        break;
      case "desync":
        follower.desync(message.desync);
        this.turns?.invalidate();
        break;
      case "ended":
        follower.ended(message.end);
        break;
      case "signal":
        this.sideChannel?.signal(message.from, message.data);
        break;
      case "refused":
        this.events.emit("error", new RollroomError(message.problem.code, message.problem.message));
        break;
      case "error":
        if (message.problem.code === "too_slow") this.#doze();
        else this.close(new RollroomError(message.problem.code, message.problem.message));
    }
  }
}
