import { prepare } from "../../core/game/content.ts";
import type { MatchEnd } from "../../core/log/match.ts";
import { count } from "../count.ts";
import { explainRecording } from "../replay/explain-recording.ts";
import { verify } from "../replay/verify.ts";
import { row } from "./check-report.ts";
import { defineCommand, GAME_FILE } from "./command.ts";
import { recordingRow } from "./desync.ts";
import { EXPORT_FLAG } from "./load-game.ts";
import { freshGames, freshGamesFor, loadMatch } from "./load-match.ts";

export const replay = defineCommand({
  summary: "Verify a replay against its hashes and print its result; repeat a recording's rollbacks",
  operands: [GAME_FILE, "REPLAY_FILE"],
  flags: { export: EXPORT_FLAG },
  async run({ operands: [gamePath, path], flags, progress }) {
    const bareGame = freshGames(gamePath, flags.export);
    const game = await bareGame();
    const file = await loadMatch(game, path);
    const freshGame = freshGamesFor(bareGame, file);
    const showing = (what: string) => (frames: number) => progress(`${what}: frame ${frames} of ${file.log.confirmed}`);
    const log = verify(await prepare(game, file.header.options), file, showing("Playing"));
    const recording = file.history && (await explainRecording(freshGame, file, file, showing("Rolling back")));

    const ok = !log.problem && !recording?.problem;
    const verified = `${count(log.frames, "frame")} played, and ${count(log.hashes, "hash", "hashes")} matched`;
    const rows = [
      row(log.problem ? "FAIL" : log.hashes > 0 ? "ok" : "skip", "log", log.problem ?? verified),
      ...(recording ? [recordingRow(recording)] : []),
    ];
    const { name, version } = game.identity;
    const { end, header } = file;
    return {
      ok,
      text: `${rows.join("\n")}\n\n${name} version ${version}: ${describeEnd(end)}`,
      data: { game: name, version, options: header.options, roster: header.roster, end, log, recording },
    };
  },
});

function describeEnd(end: MatchEnd | undefined): string {
  if (!end) return "the file stops before the end of the match.";
  const how = `${end.reason} after ${count(end.frame, "frame")}${end.refereed ? ", refereed" : ""}`;
  return end.result === undefined ? `${how}.` : `${how}, with the result ${JSON.stringify(end.result)}`;
}
