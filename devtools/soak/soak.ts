import { messageOf, RollroomError, requireInteger } from "../../core/errors.ts";
import type { Game, GameTypes } from "../../core/game/game.ts";
import { isTurnGame } from "../../core/game/identity.ts";
import { requirePayload } from "../../core/game/payload.ts";
import { type SimulateOptions, type SimulationReport, simulateMatch } from "../simulator/simulate.ts";
import { prepareWatched } from "../sync-test/rule-watch.ts";
import { checkScript } from "../sync-test/script.ts";
import { planMatch, type SoakScript } from "./plan.ts";

/** How many matches `soak` plays, from which seed, and what the players do in them. */
export interface SoakOptions<T extends GameTypes = GameTypes> extends SoakScript<T> {
  /** 100 by default. */
  matches?: number;
  /** Of the first match, 1 by default. Each match has the next, and depends on nothing else. */
  seed?: number;
  /** In each match: 180 frames or 12 turns by default. */
  frames?: number;
  /** As for `simulate`. */
  allow?: readonly string[];
  /** Called after each match. */
  onProgress?(report: SoakReport): void;
}

/** A match that failed. */
export interface SoakFailure {
  /** The `seed` that plays this match again. */
  seed: number;
  /** What went wrong. */
  kind: "desync" | "hang" | "error";
  /** The same, in a sentence. */
  message: string;
}

/** What `soak` played, and which matches failed. A test expects `failures` to be empty. */
export interface SoakReport {
  /** Matches played. */
  matches: number;
  /** Frames played, in all matches. */
  frames: number;
  /** Rollbacks, by all players. */
  rollbacks: number;
  /** Faults that began while a match was being played. */
  faults: number;
  /** Matches that had a bot from the start. */
  botMatches: number;
  /** Players and spectators who joined a running match. */
  lateArrivals: number;
  /** Players who left or were kicked. */
  departures: number;
  /** Matches whose spectators were served by relays. */
  relayedMatches: number;
  /** Those of the faults that were a deploy of a new version. */
  deploys: number;
  /** Those of the faults that were a player coming on a second device. */
  secondDevices: number;
  /** Those of the faults that were a player sending payloads of the wrong shape. */
  hostilePlayers: number;
  /** Stalls that extra sockets hid, for all players. */
  hiddenStalls: number;
  /** The matches that failed. The run stops at the tenth. */
  failures: SoakFailure[];
}

/** A game that fails this often has said enough. */
const MAX_FAILURES = 10;
/** The longest that a message takes over the worst network that is drawn. */
const IN_FLIGHT_MS = 2000;

/** Plays many bot matches in the simulator, over bad networks and through faults. */
export async function soak<T extends GameTypes>(
  game: Game<T>,
  options: SoakOptions<NoInfer<T>> = {},
): Promise<SoakReport> {
  const { identity, rules } = game;
  const turns = isTurnGame(identity);
  const matches = requireInteger("bad_option", "matches", options.matches ?? 100, 1, 10_000_000);
  const firstSeed = requireInteger("bad_option", "seed", options.seed ?? 1, 0, 0xffffffff);
  const frames = requireInteger("bad_option", "frames", options.frames ?? (turns ? 12 : 180), 1, 1_000_000);
  requirePayload(rules.options, options.options ?? {}, "options");
  checkScript(game as Game, options as SoakScript);

  const prepared = await prepareWatched(game as Game, options.options);

  // A secret game keeps newcomers out of its bots' seats.
  const mayRefuse = typeof rules.dropIn === "function" || Boolean(rules.view && rules.bot);
  const play = (plan: SimulateOptions) =>
    simulateMatch(prepared, { ...plan, allow: options.allow }, { keepsStates: false });

  const report: SoakReport = {
    matches: 0,
    frames: 0,
    rollbacks: 0,
    faults: 0,
    botMatches: 0,
    lateArrivals: 0,
    departures: 0,
    relayedMatches: 0,
    deploys: 0,
    secondDevices: 0,
    hostilePlayers: 0,
    hiddenStalls: 0,
    failures: [],
  };
  for (let seed = firstSeed; report.matches < matches && report.failures.length < MAX_FAILURES; seed++) {
    let plan = planMatch(game, options as SoakScript, seed, frames);
    try {
      let match = await play(plan);
      // Only playing shows when a game ends. If it ended before its faults came, it is played again with them sooner.
      if (match.end && lastEventAt(plan) >= 1000 * match.seconds && !judge(match, plan, mayRefuse)) {
        plan = planMatch(game, options as SoakScript, seed, frames, 1000 * match.seconds);
        match = await play(plan);
      }
      const failure = judge(match, plan, mayRefuse);
      if (failure) report.failures.push({ seed, ...failure });
      report.frames += match.end?.frame ?? match.room?.match?.confirmedFrame ?? 0;
      const faults = plan.faults?.filter(({ at }) => at < 1000 * match.seconds) ?? [];
      const count = (kind: string) => faults.filter(({ type }) => type === kind).length;
      report.faults += faults.length;
      report.deploys += count("deploy");
      report.secondDevices += count("secondDevice");
      report.hostilePlayers += count("hostile");
      if (plan.players[0].bots) report.botMatches++;
      if (plan.room?.settings?.relayAfter === 0) report.relayedMatches++;
      report.lateArrivals += plan.players.filter(({ joinAt = Infinity }) => joinAt < 1000 * match.seconds).length;
      report.departures +=
        plan.departures?.filter(({ player }) => match.players[player].status === "closed").length ?? 0;
      for (const { stats } of match.players) {
        report.rollbacks += stats.rollbacks;
        report.hiddenStalls += stats.hiddenStalls;
      }
    } catch (error) {
      if (error instanceof RollroomError && error.code === "bad_option") throw error;
      report.failures.push({ seed, kind: "error", message: messageOf(error) });
    }
    report.matches++;
    options.onProgress?.(report);
  }
  return report;
}

const lastEventAt = ({ faults = [], departures = [], players }: SimulateOptions): number =>
  Math.max(...[...faults, ...departures].map(({ at }) => at), ...players.map(({ joinAt = -1 }) => joinAt));

/** No fault lasts long enough to excuse a lost seat, or any end but the game's own. Some rules `mayRefuse` a newcomer. */
function judge(
  report: SimulationReport,
  plan: SimulateOptions,
  mayRefuse: boolean,
): Omit<SoakFailure, "seed"> | undefined {
  const { disagreement, completed, hung, end, players, serverErrors, problem = "" } = report;
  const { departures = [] } = plan;
  const kicked = departures.filter(({ type }) => type === "kick").map(({ player }) => player);
  const isExcused = (code: string, index: number) =>
    code === "kicked"
      ? kicked.includes(index)
      : code === "match_started" && mayRefuse && plan.players[index].joinAt !== undefined;
  const failed = players.findIndex(({ error }, index) => error && !isExcused(error.code, index));
  const { error } = players[failed] ?? {};
  if (disagreement) return { kind: "desync", message: problem };
  if (players.some(({ desyncs }) => desyncs > 0)) return { kind: "desync", message: "The room reported a desync." };
  if (error) return { kind: "error", message: `Client ${failed} closed with ${error.code}: ${error.message}` };
  if (end?.reason === "abandoned" && leftUnheard(plan)) return undefined;
  // The log is meant to tell of a hostile payload that the rules threw on. The match must go on all the same.
  const isExpected = plan.faults?.some(({ type }) => type === "hostile") && (end?.reason ?? "finished") === "finished";
  const logged = serverErrors.length > 0 && !isExpected ? `The server logged: ${serverErrors.at(-1)}` : "";
  const ended = end && end.reason !== "finished" ? `The match ended with ${end.reason}.` : "";
  if (ended || logged) return { kind: "error", message: `${ended} ${logged}`.trim() };
  return completed ? undefined : { kind: hung ? "hang" : "error", message: problem };
}

/**
 * Whether a player left when a fault may have kept the room from hearing it. To the room that player has vanished, so a
 * match that waits for late seats is rightly abandoned.
 */
function leftUnheard({ departures = [], faults = [] }: SimulateOptions): boolean {
  return departures.some(({ type, player, at }) =>
    faults.some(
      (fault) =>
        type === "leave" && ("player" in fault ? fault.player === player : true) && fault.at < at + IN_FLIGHT_MS,
    ),
  );
}
