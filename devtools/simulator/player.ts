import type { Client, PlayOptions } from "../../client-sdk/client.ts";
import type { EngineTap } from "../../client-sdk/engine/engine.ts";
import type { SessionOptions } from "../../client-sdk/session/options.ts";
import { Session } from "../../client-sdk/session/session.ts";
import { RollroomError } from "../../core/errors.ts";
import type { Game, GameTypes } from "../../core/game/game.ts";
import { isTurnGame } from "../../core/game/identity.ts";
import type { Random } from "../../core/game/random.ts";
import { range } from "../../core/numbers.ts";
import { randomInputs } from "../random-input.ts";
import type { SimulatedAudience } from "./audience.ts";
import { simulatedCompression } from "./compression.ts";
import { Device, type DeviceConditions } from "./device.ts";
import type { DirectConditions, DirectNetwork } from "./direct.ts";
import { afterPeriodic, type Periodic } from "./network.ts";
import type { SimulatedRoom } from "./room.ts";
import type { Timeline } from "./timeline.ts";
import { Witness } from "./witness.ts";

export interface PlayerConditions<T extends GameTypes = GameTypes>
  extends DeviceConditions,
    Omit<PlayOptions<T>, "now" | "load" | "direct"> {
  /** What the player is pressing as this frame comes up. By default, seeded inputs like a person's. */
  input?(frame: number, state: T["state"], seat: number): Partial<T["input"]>;
  /** In a turn game: the move to make, or undefined to think some more. By default, the game's bot's. */
  move?(state: T["state"], seat: number): T["move"] | undefined;
  /** Asked on each of the page's frames: a command to send now, or undefined for none. */
  command?(frame: number, state: T["state"], seat: number): T["command"] | undefined;
  /** In `simulate`, this player arrives so many milliseconds after frame 0. */
  joinAt?: number;
  /** Updates a second. */
  displayRate?: number;
  /** Frames by which this client starts early. */
  headStart?: number;
  /** The page draws nothing for a while. */
  hitch?: Periodic;
  /** Opts in to the direct path, over a link like this. */
  direct?: DirectConditions;
  spectate?: boolean;
  host?: boolean;
  /** Takes an earlier player's seat, as a page that was reloaded does. */
  token?: string;
  /** @internal */
  taps?: EngineTap[];
}

export interface Stage {
  timeline: Timeline;
  random: Random;
  room: SimulatedRoom;
  audience: SimulatedAudience;
  direct: DirectNetwork;
  /** Frames between the hashes that are compared with a plain run. 0 for none. */
  verifyEvery: number;
  /** The first frame that any crash of the room may have lost. */
  doubtedFrom: number;
  /** What a page gets if it reloads because a deploy has closed it. Without this, it stays closed. */
  latest?: Game;
}

/** A player waits with further commands while this many are on their way. */
const MAX_UNANSWERED = 32;
const RELOAD_MS = 1000;

/** A real client on a simulated device, with someone at its controls. */
export class SimulatedPlayer<T extends GameTypes = GameTypes> {
  /** This and the session are replaced when the page reloads. */
  client!: Client<T>;
  readonly device: Device;
  /** May be changed while the simulation runs. */
  readonly conditions: PlayerConditions<T>;
  /** Called after each update, where a page would draw. */
  onFrame: (() => void) | undefined;
  session!: Session;
  readonly witness: Witness;
  /** After a crash of the room, frames above this are in doubt until the client has resumed. */
  doubt: { from: number; socket: number } | undefined;
  /** Played one by one in place of its own moves, past the client's checks. */
  readonly hostileMoves: unknown[] = [];

  readonly #timeline: Timeline;
  readonly #random: Random;
  readonly #randomInputs: ((frame: number) => T["input"])[];
  #updatedAt = 0;
  #lastTry: { frame: number; seat: number; move: unknown; isRetry: boolean } | undefined;

  constructor(game: Game<T>, conditions: PlayerConditions<T>, stage: Stage) {
    const { timeline, random, room, audience, direct, verifyEvery } = stage;
    this.#timeline = timeline;
    this.#random = random;
    this.conditions = { ...conditions };
    this.device = new Device(
      timeline,
      random,
      conditions.spectate && !conditions.host ? audience : room,
      this.conditions,
    );
    this.witness = new Witness(verifyEvery);
    const options = {
      ...conditions,
      room: "simulated",
      token:
        conditions.token ??
        range(4)
          .map(() => random.int(1e6, 1e7))
          .join(""),
      returning: conditions.token !== undefined,
      now: this.device.now,
      compression: simulatedCompression(timeline),
      direct: conditions.direct && direct.optionFor(this.device, conditions.direct),
      taps: [...(conditions.taps ?? []), ...(verifyEvery > 0 ? [this.witness] : [])],
    };
    this.#loadPage(game, options as SessionOptions, stage);
    this.#randomInputs = range(conditions.spectate ? 0 : (conditions.localSeats ?? 1)).map(() =>
      randomInputs(game, random.int(0, 2 ** 31)),
    );

    this.device.reconnect();
    timeline.after(random.float(0, 1000 / 60), () => this.#frame());
  }

  /** Where its game is in true time, in frames. */
  get position(): number {
    const { frame, alpha } = this.client;
    return frame - 1 + alpha + ((this.#timeline.now - this.#updatedAt) * this.session.game.identity.tickRate) / 1000;
  }

  /** Milliseconds until the turn that it is shown runs out, or 0 if that has no clock. */
  get clockLeft(): number {
    return Math.max(0, (this.client.getSnapshot().turn?.deadline ?? 0) - this.device.now());
  }

  /** The latest move of a seat that has had to try again in the present turn, as when its moves are illegal. */
  get refusedMove(): unknown {
    const last = this.#lastTry;
    return last?.isRetry && last.frame === this.client.frame ? last.move : undefined;
  }

  #loadPage(game: Game, options: SessionOptions, stage: Stage): void {
    const { conditions, device, witness } = this;
    const session = new Session(game, options, device);
    const { client } = session;
    this.session = device.program = session;
    this.client = client as unknown as Client<T>;
    client.on("start", () => {
      device.clockOffset += ((conditions.headStart ?? 0) * 1000) / (game.identity.tickRate || 1);
    });
    if (isTurnGame(game.identity)) client.subscribe(() => witness.sawViews(game, client));
    // A relay goes on serving its spectators while the room is down, so they may hear of lost frames much later.
    const doubted = () => (conditions.spectate ? stage.doubtedFrom : (this.doubt?.from ?? Infinity));
    client.on("reset", ({ reason }) => witness.retract(reason === "resync" ? doubted() : -1));
    // Any other error is in the report.
    client.on("error", ({ outdated }) => {
      if (!outdated || !stage.latest) return;
      this.#loadPage(stage.latest, { ...options, returning: options.returning || client.seat >= 0 }, stage);
      this.#timeline.after(RELOAD_MS, () => this.client.status !== "closed" && device.reconnect());
    });
  }

  #frame(): void {
    const { client, conditions } = this;
    const { now } = this.#timeline;
    if (client.status === "closed") return;
    this.#timeline.after(1000 / (conditions.displayRate ?? 60), () => this.#frame());
    if (!this.device.drawing || afterPeriodic(now, conditions.hitch) > now) return;
    if (client.state !== undefined) this.#act();
    client.update();
    this.#updatedAt = now;
    if (this.session.driver.match.live && this.device.socketsOpened !== this.doubt?.socket) this.doubt = undefined;
    this.onFrame?.();
  }

  #playAsBot(state: unknown, seat: number): unknown {
    const { rules, content } = this.session.game;
    if (!rules.bot) return undefined;
    const { frame, players } = this.client;
    const { seats: taken, options } = this.client.getSnapshot();
    const seats = players.map((_, index) => (taken.some((view) => view.seat === index) ? "playing" : "empty"));
    const bots = taken.filter(({ bot }) => bot).map((view) => view.seat);
    return rules.bot(state, seat, {
      frame,
      players,
      profiles: players.map((_, index) => (index === seat ? this.conditions.profile : undefined)),
      options,
      content: content?.value,
      seats,
      bots,
      random: this.#random,
    });
  }

  #act(): void {
    const { client, conditions } = this;
    const { turn, pendingMove } = client.getSnapshot();
    for (const [index, seat] of client.localSeats.entries()) {
      const mayCommand =
        client.status === "playing" && !this.session.driver.match.end && this.session.commands.size < MAX_UNANSWERED;
      const command = mayCommand ? conditions.command?.(client.frame, client.views[index], seat) : undefined;
      if (command !== undefined) client.command(command, index);
      if (!isTurnGame(this.session.game.identity)) {
        const byDefault = this.#randomInputs[index % this.#randomInputs.length];
        const input = conditions.input?.(client.frame, client.state, seat) ?? byDefault(client.frame);
        client.setInput(input as Partial<T["input"]>, index);
      } else if (pendingMove === undefined && turn?.active.includes(seat) && !turn.moved.includes(seat)) {
        if (this.hostileMoves.length > 0) {
          // The room may refuse it, undo it or take it.
          this.session.driver.play?.(this.hostileMoves.shift(), seat).catch(() => {});
          return;
        }
        const move = conditions.move
          ? conditions.move(client.views[index], seat)
          : this.#playAsBot(client.views[index], seat);
        if (move === undefined) continue;
        const isRetry = this.#lastTry?.frame === client.frame && this.#lastTry.seat === seat;
        this.#lastTry = { frame: client.frame, seat, move, isRetry };
        // A player who sees only a view may rightly try a move that is illegal.
        client.play(move, index).catch((error) => this.session.game.identity.secret || ignoreLostRace(error));
        return;
      }
    }
  }
}

/** A move can lose to the clock or to the end of the match. Anything else is a fault in the `move` function. */
function ignoreLostRace(error: unknown): void {
  if (!(error instanceof RollroomError) || error.code === "illegal_move") throw error;
}
