import type { Client, Status } from "../../client-sdk/client.ts";
import { reportStats, type Stats } from "../../client-sdk/stats.ts";
import { messageOf, type RollroomError, requireInteger } from "../../core/errors.ts";
import type { Game, GameTypes } from "../../core/game/game.ts";
import { isTurnGame } from "../../core/game/identity.ts";
import type { MatchEnd } from "../../core/log/match.ts";
import type { RoomStatus } from "../../room/status.ts";
import { COMPILING, DEFERRING } from "../sync-test/hazards.ts";
import { prepareWatched, RuleWatch } from "../sync-test/rule-watch.ts";
import { type Departure, type Fault, scheduleDeparture, scheduleFault, sendHostilePlayerData } from "./faults.ts";
import { requireKnownConditions } from "./known-conditions.ts";
import type { SimulatedPlayer } from "./player.ts";
import { type Disagreement, Simulation, type SimulationOptions } from "./simulation.ts";

/** The match that `simulate` plays: its players, their networks, and what goes wrong. */
export interface SimulateOptions<T extends GameTypes = GameTypes> extends SimulationOptions<T> {
  /** It runs until every client that is still there has confirmed this many frames, or the match ends. */
  frames: number;
  faults?: Fault[];
  departures?: Departure[];
  /** Calls that the rules may make, although they run later or are forbidden in a referee. */
  allow?: readonly string[];
}

export interface PlayerReport<T extends GameTypes = GameTypes> {
  status: Status;
  error: RollroomError | undefined;
  state: T["state"] | undefined;
  frame: number;
  confirmedFrame: number;
  /** Frames simulated over frames due in true time: 1 is full speed. */
  speed: number;
  stats: Stats;
  desyncs: number;
  resets: number;
}

/** What happened in a simulated match. A test usually expects `agreed` to be true. */
export interface SimulationReport<T extends GameTypes = GameTypes> {
  /**
   * The match was completed, and every frame that any client treated as final is what a plain run of the room's log
   * gives. It is false if a client failed, or if no frame was compared, as with `verifyEvery: 0`.
   */
  agreed: boolean;
  /** The match reached `frames`, or the game ended it. */
  completed: boolean;
  /** Why `agreed` is false, in a sentence. */
  problem: string | undefined;
  disagreement: Disagreement | undefined;
  /** The match stood still for a minute, with no fault to excuse it. */
  hung: boolean;
  end: MatchEnd<T["result"]> | undefined;
  /** Virtual time since frame 0. */
  seconds: number;
  players: PlayerReport<T>[];
  /** Ten a second: the true gap in frames between the foremost and the hindmost, and each one's mean prediction depth. */
  samples: { seconds: number; gap: number; depths: number[] }[];
  room: RoomStatus | undefined;
  /** What the server's log would show, such as a throw in a referee, or a turn bot's illegal move. */
  serverErrors: string[];
  replay: Uint8Array | undefined;
}

const SAMPLE_MS = 100;
const LAST_WORDS_MS = 2000;
const HUNG_MS = 60_000;

/** What a test's own kicks, outages and late arrivals lead to. A client that closes with any other error is a problem. */
const STAGED_ERRORS: readonly string[] = ["kicked", "seat_expired", "room_full", "match_started"];

const ABSENT = { status: "connecting", state: undefined, frame: 0, confirmedFrame: 0 } as const;

const mean = (values: number[]) => values.reduce((sum, value) => sum + value / values.length, 0);

/**
 * Plays one match in virtual time. The same game, options and seed give the same report. Rejects if the rules run code
 * later, or if a referee would have to compile code.
 */
export function simulate<T extends GameTypes>(
  game: Game<T>,
  options: SimulateOptions<NoInfer<T>>,
): Promise<SimulationReport<T>> {
  return simulateMatch(game, options, { keepsStates: true });
}

/** Unless it `keepsStates`, the opaque values in the report's states have been disposed of. */
export async function simulateMatch<T extends GameTypes>(
  game: Game<T>,
  options: SimulateOptions<T>,
  { keepsStates }: { keepsStates: boolean },
): Promise<SimulationReport<T>> {
  const { seats } = game.identity;
  const starters = options.players.filter(({ joinAt }) => joinAt === undefined);
  const seated = starters.reduce((count, player) => count + (player.spectate ? 0 : (player.localSeats ?? 1)), 0);
  const { bots = 0 } = starters.find(({ spectate }) => !spectate) ?? {};
  const fewest = Math.max(1, seats.min - (typeof bots === "number" ? bots : bots.length));
  requireInteger("bad_option", "frames", options.frames, 1, Number.MAX_SAFE_INTEGER);
  requireInteger("bad_option", "The number of seated players", seated, fewest, seats.max);
  requireKnownConditions(options);
  // The room takes its options from the first player who gives any.
  const prepared = await prepareWatched(game, starters.find((player) => player.options !== undefined)?.options);

  const isRefereed = options.room?.referee || isTurnGame(game.identity);
  // Nothing awaits while the globals are replaced, so no other task ever meets them.
  const watch = new RuleWatch(prepared, [...DEFERRING, ...(isRefereed ? COMPILING : [])], options.allow);
  let simulation: Simulation<T> | undefined;
  try {
    simulation = new Simulation(watch.game, { ...options, players: starters });
    const report = play(simulation, options, starters);
    if (watch.problem) throw watch.problem;
    return report;
  } finally {
    watch.restore();
    simulation?.room.crash();
    if (!keepsStates) for (const { client } of simulation?.players ?? []) client.close();
  }
}

function play<T extends GameTypes>(
  simulation: Simulation<T>,
  options: SimulateOptions<T>,
  starters: SimulateOptions<T>["players"],
): SimulationReport<T> {
  const { game } = simulation;
  const { frames, faults = [], departures = [] } = options;
  const { tickRate, turnSeconds, timedByState } = game.identity;
  const { botSeconds = 0, standInSeconds = 0 } = game.rules;
  const counts = options.players.map(() => ({ desyncs: 0, resets: 0 }));
  const depths = options.players.map((): number[] => []);
  /** In the order of the options, with a gap for each that has not arrived. */
  const arrived = options.players.map((): SimulatedPlayer<T> | undefined => undefined);
  const clients = () => simulation.players.map(({ client }) => client);
  function watch(player: SimulatedPlayer<T>, index: number): void {
    const { client } = player;
    arrived[index] = player;
    client.on("desync", () => counts[index].desyncs++);
    client.on("reset", () => counts[index].resets++);
    player.onFrame = () => depths[index].push(client.stats.predictionDepth);
  }
  const waiting = [...simulation.players];
  for (const [index, { joinAt }] of options.players.entries()) {
    if (joinAt === undefined) watch(waiting.shift() as SimulatedPlayer<T>, index);
  }
  sendHostilePlayerData(arrived, faults);
  // A player who arrives after the end waits in the lobby for a match that never comes.
  const isTooLate = (client: Client<T>, order: number) => order >= starters.length && client.status === "lobby";
  const running = () =>
    clients().filter(
      (client, order) => client.status !== "closed" && client.status !== "ended" && !isTooLate(client, order),
    );
  simulation.runUntil(() => running().every((client) => client.state !== undefined), HUNG_MS);
  simulation.runUntil(
    () => tickRate === 0 || running().length === 0 || clients().some((client) => client.frame > 0),
    HUNG_MS,
  );
  const startedAt = simulation.now;
  for (const seen of depths) seen.length = 0;
  for (const [index, conditions] of options.players.entries()) {
    const { joinAt } = conditions;
    if (joinAt !== undefined) simulation.after(joinAt, () => watch(simulation.join(conditions), index));
  }
  for (const fault of faults)
    scheduleFault(simulation, arrived, fault, (player, index) => watch(player as SimulatedPlayer<T>, index));
  for (const departure of departures) scheduleDeparture(simulation, arrived, departure);

  const samples: SimulationReport["samples"] = [];
  const seconds = () => (simulation.now - startedAt) / 1000;
  const slowest = () => Math.min(...running().map((client) => client.confirmedFrame));
  // A clock that depends on the state may be long, and the room knows when it runs out.
  const clockLeft = () => Math.max(0, ...simulation.players.map((player) => player.clockLeft));
  const patience = HUNG_MS + 1000 * (turnSeconds + botSeconds + standInSeconds);
  let giveUpAt = startedAt + patience + Math.max(0, ...faults.map(({ at, ms }) => at + ms));
  while (slowest() < frames && simulation.now < giveUpAt) {
    const before = slowest();
    simulation.runUntil(() => slowest() >= frames, SAMPLE_MS);
    samples.push({
      seconds: seconds(),
      gap: simulation.gap,
      depths: depths.map((seen) => mean(seen.splice(0))),
    });
    if (slowest() > before || (timedByState && clockLeft() > 0))
      giveUpAt = Math.max(giveUpAt, simulation.now + patience);
  }

  const players = arrived.map((player, index) => {
    const { status, state, frame, confirmedFrame, stats } = player?.client ?? { ...ABSENT, stats: reportStats() };
    const speed = tickRate && frame / (seconds() * tickRate);
    return {
      status,
      error: player?.client.getSnapshot().error,
      state,
      frame,
      confirmedFrame,
      speed,
      stats,
      ...counts[index],
    };
  });
  const played = seconds();
  // What the last clients said as they closed is still on its way to the room.
  if (clients().every(({ status }) => status === "closed")) simulation.run(LAST_WORDS_MS);
  const { compared, disagreement: found } = simulation.compare();
  const disagreement = found && { ...found, player: arrived.indexOf(simulation.players[found.player]) };
  const room = simulation.room.ask((logic) => logic.status());
  const replay = simulation.room.ask((logic) => logic.replay());
  const end = room?.match?.end as MatchEnd<T["result"]> | undefined;
  const hung = slowest() < frames;
  const reached = running().length > 0 ? !hung : clients().some((client) => client.confirmedFrame >= frames);
  const completed = room !== undefined && (reached || end?.reason === "finished");
  const isOfDeploy = (error: unknown) => simulation.stage.latest && (error as RollroomError).code === "needs_referee";
  const serverErrors = simulation.room.errors.filter((error) => !isOfDeploy(error)).map(messageOf);
  const findings = { completed, disagreement, hung, end, players, room, serverErrors };
  const problem = findProblem(
    findings,
    compared,
    arrived.map((player) => player?.refusedMove),
  );
  return { agreed: problem === undefined, problem, ...findings, seconds: played, samples, replay };
}

function findProblem(
  findings: Pick<SimulationReport, "completed" | "disagreement" | "hung" | "end" | "players" | "room" | "serverErrors">,
  compared: number,
  refusedMoves: unknown[],
): string | undefined {
  const { completed, disagreement, hung, end, players, room, serverErrors } = findings;
  if (disagreement)
    return `After ${disagreement.frame} frames, client ${disagreement.player} differs from a straight run.`;
  const failed = players.findIndex(({ error }) => error && !STAGED_ERRORS.includes(error.code));
  const { error } = players[failed] ?? {};
  if (completed && error) return `Client ${failed} closed with ${error.code}: ${error.message}`;
  if (completed) return compared > 0 ? undefined : "No frame was compared. Lower verifyEvery, or play more frames.";
  if (!room) return "The room was deleted before the match was over.";
  if (end) return `The match ended with ${end.reason}.${serverErrors.length > 0 ? ` ${serverErrors.at(-1)}` : ""}`;
  const clients = players.map(
    ({ status, error, confirmedFrame }) => `${error?.code ?? status} at frame ${confirmedFrame}`,
  );
  const refusals = refusedMoves.map((move, index) =>
    move === undefined ? "" : ` Client ${index}'s moves are refused, such as ${JSON.stringify(move)}.`,
  );
  const what = hung ? "stood still" : "lost all its players";
  return `The match ${what}, with its clients ${clients.join(", ")}.${refusals.join("")}`;
}
