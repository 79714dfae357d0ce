import type { EngineTap } from "../../client-sdk/engine/engine.ts";
import { hybrid } from "../../client-sdk/hybrid/hybrid.ts";
import type { World } from "../../core/game/world.ts";
import { readReplayFile, writeReplayFile } from "../../core/replay/file.ts";
import { randomInputs } from "../random-input.ts";
import type { DirectConditions } from "../simulator/direct.ts";
import type { PlayerConditions, SimulatedPlayer } from "../simulator/player.ts";
import { Simulation } from "../simulator/simulation.ts";
import { describeFields } from "../sync-test/describe.ts";
import { Divergence } from "./divergence.ts";
import type { LabSubject } from "./options.ts";
import { addSample, SAMPLE_MS, type Sample, type Side } from "./readings.ts";
import { RollbackCamera } from "./rollback-camera.ts";
import { type Settings, SIDE_NAMES } from "./settings.ts";

export interface Note {
  at: number;
  text: string;
}

/** A desync, as it was after the first frame that differed. */
export interface CaughtDesync {
  frame: number;
  /** A line for each field that differs, with A's value and then B's. */
  fields: string[];
  report: Uint8Array<ArrayBuffer>;
}

const SLEEP_MS = 3000;
/** Virtual time in which a match must get past its skipped frames, however slow the settings make it. */
const START_MS = 600_000;
/** Long enough for A to have made its head start, which would otherwise show on the graphs as speed. */
const JUMP_MS = 50;
const KEPT_NOTES = 16;
/** A visitor may plant desyncs far more often than a real room would put up with. */
const MAX_REPAIRS = 100;

/** One simulated match between A and B, with the means to disturb and to watch it. */
export class Experiment {
  readonly simulation: Simulation;
  readonly sides: Side[];
  readonly settings: Settings;
  readonly samples: Sample[] = [];
  /** What has happened, in words. */
  readonly notes: Note[] = [];
  /** Plays A in place of its bot. */
  pilot: (() => object) | undefined;
  desync: CaughtDesync | undefined;
  readonly #saboteur: Saboteur;
  readonly #divergence = new Divergence();
  readonly #directLink: DirectConditions = {};

  constructor(subject: LabSubject, settings: Settings, { seed = 1, verifyEvery = 0 } = {}) {
    const cameras = [new RollbackCamera(), new RollbackCamera()];
    this.settings = { ...settings };
    this.#saboteur = new Saboteur(subject.corrupt);
    this.simulation = new Simulation(subject.game, {
      seed,
      verifyEvery,
      room: { settings: { maxRepairs: MAX_REPAIRS } },
      players: cameras.map((camera, seat) => this.#describePlayer(subject, seat, seed, camera)),
    });
    this.sides = this.simulation.players.map((player, seat) => ({ player, camera: cameras[seat], depths: [] }));
    this.adjust({});

    const [a] = this.simulation.players;
    this.simulation.runUntil(() => this.over || a.client.frame > (subject.skipFrames ?? 0), START_MS);
    a.device.clockOffset += (settings.headStart * 1000) / subject.game.identity.tickRate;
    this.simulation.run(JUMP_MS);
    for (const { player, camera, depths } of this.sides) {
      camera.takeDeepest();
      player.onFrame = () => depths.push(player.client.stats.predictionDepth);
    }
    this.#narrate();
    this.#sample();
  }

  get over(): boolean {
    return this.sides.some(({ player }) => player.client.status === "ended" || player.client.status === "closed");
  }

  /** Whether this side's state has a planted bug in it. */
  isDesynced(seat: number): boolean {
    return seat === 1 && this.sides[seat].player.client.frame >= (this.#saboteur.frame ?? Number.POSITIVE_INFINITY);
  }

  /** For the settings that are not fixed at the start. */
  adjust(change: Partial<Settings>): void {
    const { settings, simulation } = this;
    if (change.pacing === !settings.pacing) this.note(`Pacing is ${change.pacing ? "on" : "off"}.`);
    Object.assign(settings, change);
    simulation.room.host.settings.pacing = settings.pacing;
    // As long as the way through the room, so that the direct path is not flattered by a shorter route.
    Object.assign(this.#directLink, { ...this.#leg, latency: settings.ping / 2, jitter: 2 * settings.jitter });
    for (const { conditions, client } of simulation.players) {
      Object.assign(conditions, this.#leg);
      client.setDelay(settings.delay);
    }
    const [{ conditions, device }] = simulation.players;
    const reading = device.now();
    conditions.clockDrift = settings.driftPercent / 100;
    device.clockOffset += reading - device.now();
  }

  /** Hides B's tab for a while. */
  sleep(): void {
    const { device } = this.sides[1].player;
    if (!device.drawing) return;
    device.hide(SLEEP_MS);
    this.note("B's tab is asleep.");
  }

  /** Changes B's state just after a hash, which gives the two games the longest time to drift apart. */
  corrupt(): void {
    if (this.#saboteur.frame !== undefined) return;
    const { tickRate } = this.simulation.game.identity;
    const { frame } = this.sides[1].player.client;
    this.#saboteur.frame = Math.ceil(frame / tickRate) * tickRate + 1;
    this.note(`A bug is set to change B's state on frame ${this.#saboteur.frame}.`);
  }

  note(text: string): void {
    if (this.notes.push({ at: this.simulation.now, text }) > KEPT_NOTES) this.notes.shift();
  }

  dispose(): void {
    for (const { player, camera } of this.sides) {
      camera.discard();
      player.client.close();
    }
  }

  /** A ping is four legs: to the room, on to the other player, and both again. */
  get #leg() {
    const { ping, jitter, lossPercent } = this.settings;
    return { latency: ping / 4, jitter, loss: lossPercent / 100 };
  }

  #describePlayer(subject: LabSubject, seat: number, seed: number, camera: RollbackCamera): PlayerConditions {
    const { settings } = this;
    const bot = subject.bot?.(seat, seed);
    const pressed = randomInputs(subject.game, 2 * seed + seat);
    return {
      ...this.#leg,
      options: subject.options,
      player: subject.players?.[seat],
      delay: settings.delay,
      maxRollback: settings.rollback ? subject.game.rules.netcode?.maxRollback || undefined : 0,
      predictor: settings.rollback && settings.hybrid ? (subject.predictor ?? hybrid)() : undefined,
      direct: settings.rollback && settings.direct ? this.#directLink : undefined,
      oneSocket: !settings.extraSockets,
      taps: [...(seat === 1 ? [this.#saboteur] : []), camera, this.#divergence.tapFor(seat)],
      input: (frame, state) => (seat === 0 ? this.pilot?.() : undefined) ?? bot?.(state) ?? (pressed(frame) as object),
    };
  }

  #narrate(): void {
    const [a, b] = this.simulation.players.map(({ client }) => client);
    let away = false;
    a.subscribe(() => {
      if (away === (a.getSnapshot().seats[1]?.away ?? false)) return;
      away = !away;
      this.note(away ? "B is late, so the room plays for it." : "B has caught up, and has its seat back.");
    });
    for (const [seat, player] of this.simulation.players.entries()) this.#narrateSockets(player, SIDE_NAMES[seat]);
    b.on("desync", ({ frame }) => {
      this.#saboteur.frame = undefined;
      this.note(`Desync: the hashes of frame ${frame} differ. Both rebuild from the log.`);
      this.#catchDesync();
    });
  }

  #narrateSockets(player: SimulatedPlayer, name: string, hadExtras = false): void {
    const hasExtras = player.client.stats.extraSockets > 0;
    if (hasExtras !== hadExtras)
      this.note(hasExtras ? `${name} has seen stalls, and adds sockets.` : `${name} is back to one socket.`);
    this.simulation.after(SAMPLE_MS, () => this.#narrateSockets(player, name, hasExtras));
  }

  #catchDesync(): void {
    const { simulation } = this;
    const desync = this.#divergence.latest;
    const replay = simulation.room.ask((logic) => logic.replay());
    if (!desync || !replay) return;
    const [a, b] = desync.sides.map(({ world }) => world);
    const report = writeReplayFile({ ...readReplayFile(replay), desync });
    this.desync = { frame: desync.frame, fields: describeFields(simulation.game, b, a), report };
  }

  #sample(): void {
    const { simulation } = this;
    addSample(this.samples, simulation.now, this.sides, simulation.game.identity.tickRate);
    simulation.after(SAMPLE_MS, () => this.#sample());
  }
}

/** Plants a desync in one client. It strikes each time that its frame is simulated, or a rollback would undo it. */
class Saboteur implements EngineTap {
  /** The frame to strike after, until the desync is caught. */
  frame: number | undefined;
  readonly #corrupt: ((state: unknown) => void) | undefined;

  constructor(corrupt: ((state: unknown) => void) | undefined) {
    this.#corrupt = corrupt;
  }

  stepped(world: World): void {
    if (world.frame !== this.frame) return;
    this.#corrupt?.(world.state);
    // The random state is hashed too, so this works for any game, and even if the game mends the change above.
    world.random.stir(1);
  }
}
