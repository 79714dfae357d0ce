import { type ErrorCode, onWarning, RollroomError, requireOneOf } from "../../core/errors.ts";
import type { Game } from "../../core/game/game.ts";
import { compareOn, type EngineVerdict } from "../engines/compare.ts";
import { PROGRAMS, type ProgramName } from "../engines/programs.ts";
import { locate } from "../sync-test/call-watch.ts";
import { COMPILING } from "../sync-test/hazards.ts";
import { prepareWatched, RuleWatch } from "../sync-test/rule-watch.ts";
import { type PlayedMatch, type SyncTestOptions, syncTest } from "../sync-test/sync-test.ts";
import { type CheckReport, formatCheck, formatWorkAhead, type SyncVerdict } from "./check-report.ts";
import { defineCommand, GAME_FILE, type Invocation, integerFlag, jsonFlag, type Outcome } from "./command.ts";
import { EXPORT_FLAG, loadGame, requirePlayer } from "./load-game.ts";
import { loadScript, NeedsBrowser } from "./load-module.ts";
import { scanFiles } from "./scan.ts";

const ENGINES = Object.keys(PROGRAMS) as ProgramName[];
/** What the sync test says about the game, as opposed to how it was asked. */
const FAULTS: ErrorCode[] = ["nondeterministic", "bad_state", "bad_game", "game_error", "illegal_move"];
/** These are about the game if they come from its view or its effects, and so have a cause that the test caught. */
const PAYLOAD_FAULTS: ErrorCode[] = ["bad_payload", "too_large"];

const FLAGS = {
  export: EXPORT_FLAG,
  frames: { value: "N", help: "Frames to play, over as many matches as it takes (1000)" },
  seed: { value: "N", help: "The first match's seed (1)" },
  seats: { value: "N", help: "Seats taken at the start (all)" },
  rollback: { value: "N", help: "How far each rollback goes (8)" },
  options: { value: "JSON", help: "The match's options" },
  script: { value: "FILE", help: "A module that exports syncTest's options, such as input, move or players" },
  allow: { value: "LIST", help: "Globals that the game may call, such as performance.now" },
  engines: { value: "LIST", help: `Some of ${ENGINES.join(",")}, which must then work, or none (all that are found)` },
};

export const check = defineCommand({
  summary: "Find what would desync a game: by the sync test, in its source, and on other engines",
  operands: [GAME_FILE],
  flags: FLAGS,
  async run({ operands: [path], flags, progress }) {
    const wanted = flags.engines === "none" ? [] : (flags.engines?.split(",") ?? ENGINES);
    const names = wanted.map((name) => requireOneOf("bad_option", "--engines", name as ProgramName, ENGINES));
    const file = await loadGame(path, flags.export).catch((error) =>
      error instanceof NeedsBrowser ? error : Promise.reject(error),
    );
    if (file instanceof NeedsBrowser) return listWorkAhead(file);
    const options = await readOptions(flags);
    requirePlayer(file.game, options.move);

    file.game = await prepareWatched(file.game, options.options);

    const onProgress = (played: number, frames: number) => progress(`Sync test: frame ${played} of ${frames}`);
    const watch = new RuleWatch(file.game, COMPILING, options.allow);
    const { verdict, matches } = await runSyncTest(watch.game, { ...options, onProgress }).finally(() =>
      watch.restore(),
    );
    const referee = { ok: !watch.problem, message: watch.problem?.message };
    const findings = await scanFiles(file.sources, { exactMath: file.game.rules.exactMath });
    const engines: EngineVerdict[] = [];
    for (const name of verdict.ok ? names : []) {
      progress(`Playing the same inputs on ${name}`);
      engines.push(await compareOn(name, file, matches));
    }

    const passes = ({ status }: EngineVerdict) => (flags.engines ? status === "agrees" : status !== "differs");
    const ok = verdict.ok && referee.ok && findings.length === 0 && engines.every(passes);
    const { name: game, version } = file.game.identity;
    const data: CheckReport = {
      game,
      version,
      syncTest: verdict,
      referee,
      scan: { files: file.sources, findings },
      engines,
    };
    return { ok, data, text: formatCheck(data, ok) };
  },
});

/** A game that has not been ported yet cannot be run, but its source shows what is in the way. */
async function listWorkAhead({ message, sources }: NeedsBrowser): Promise<Outcome> {
  const scan = { files: sources, findings: await scanFiles(sources, { needsBrowser: true }) };
  return { ok: false, data: { load: { ok: false, message }, scan }, text: formatWorkAhead(message, scan.findings) };
}

async function readOptions(flags: Invocation<typeof FLAGS>["flags"]): Promise<SyncTestOptions> {
  const script = (await loadScript(flags.script)) as SyncTestOptions;
  return {
    ...script,
    frames: integerFlag("frames", flags.frames) ?? script.frames,
    seed: integerFlag("seed", flags.seed) ?? script.seed,
    seats: integerFlag("seats", flags.seats) ?? script.seats,
    rollback: integerFlag("rollback", flags.rollback) ?? script.rollback,
    options: jsonFlag("options", flags.options) ?? script.options,
    allow: flags.allow?.split(",") ?? script.allow,
  };
}

async function runSyncTest(
  game: Game,
  options: SyncTestOptions,
): Promise<{ verdict: SyncVerdict; matches: PlayedMatch[] }> {
  // The report lists the warnings, so they need not go to the console as well.
  const stopListening = onWarning(() => {});
  try {
    const { frames, matches, warnings } = await syncTest(game, options);
    const noted = warnings.map(({ code, message, cause }) => ({
      code,
      message: cause ? `${message}\n  at ${locate(cause)}` : message,
    }));
    return {
      verdict: {
        ok: true,
        frames,
        matches: matches.length,
        ended: matches.filter(({ ended }) => ended).length,
        warnings: noted,
      },
      matches,
    };
  } catch (error) {
    if (!(error instanceof RollroomError)) throw error;
    const isPayloadFault = PAYLOAD_FAULTS.includes(error.code) && error.cause instanceof RollroomError;
    if (!FAULTS.includes(error.code) && !isPayloadFault) throw error;
    return { verdict: { ok: false, code: error.code, message: error.message }, matches: [] };
  } finally {
    stopListening();
  }
}
