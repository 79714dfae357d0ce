import { count } from "../count.ts";
import { soak as playSoak, type SoakOptions } from "../soak/soak.ts";
import { row } from "./check-report.ts";
import { defineCommand, GAME_FILE, integerFlag, jsonFlag } from "./command.ts";
import { EXPORT_FLAG, requirePlayer } from "./load-game.ts";
import { freshGames } from "./load-match.ts";
import { loadScript } from "./load-module.ts";

export const soak = defineCommand({
  summary: "Play many simulated matches over bad networks and through faults, looking for desyncs and hangs",
  operands: [GAME_FILE],
  flags: {
    export: EXPORT_FLAG,
    matches: { value: "N", help: "Matches to play (100)" },
    seed: { value: "N", help: "The first match's seed (1)" },
    frames: { value: "N", help: "Frames in each match (180, or 12 turns)" },
    seats: { value: "N", help: "Seats taken (any number that the game allows)" },
    options: { value: "JSON", help: "The match's options" },
    script: { value: "FILE", help: "A module that exports input, move, command, options or players, as for check" },
    allow: { value: "LIST", help: "Globals that the game may call, as for check" },
  },
  async run({ operands: [path], flags, progress }) {
    const game = await freshGames(path, flags.export)();
    const { input, move, command, bots, absences, players, seats, options, allow } = (await loadScript(
      flags.script,
    )) as SoakOptions;
    requirePlayer(game, move);
    const report = await playSoak(game, {
      input,
      move,
      command,
      bots,
      absences,
      players,
      allow: flags.allow?.split(",") ?? allow,
      seats: integerFlag("seats", flags.seats) ?? seats,
      options: (jsonFlag("options", flags.options) as object | undefined) ?? options,
      matches: integerFlag("matches", flags.matches),
      seed: integerFlag("seed", flags.seed),
      frames: integerFlag("frames", flags.frames),
      onProgress: ({ matches, failures }) => progress(`${matches} matches played, ${failures.length} failed`),
    });

    const failures = report.failures.map((failure) => ({
      ...failure,
      command: commandLine(path, { ...flags, json: undefined, seed: String(failure.seed), matches: "1" }),
    }));
    const rows = failures.map(({ kind, message, command }) => `${row("FAIL", kind, `${message}\n${command}`)}\n\n`);
    const { matches, frames, rollbacks, faults } = report;
    const played = [count(frames, "frame"), count(rollbacks, "rollback"), count(faults, "fault")].join(", ");
    const text = `${rows.join("")}${failures.length} of ${count(matches, "match", "matches")} failed (${played}).`;
    return { ok: failures.length === 0, text, data: { ...report, failures } };
  },
});

function commandLine(path: string, flags: Record<string, string | undefined>): string {
  const given = Object.entries(flags).flatMap(([name, value]) => (value === undefined ? [] : [`--${name}`, value]));
  const quoted = (word: string) => (/^[\w./:@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return ["npx", "rollroom", "soak", path, ...given].map(quoted).join(" ");
}
