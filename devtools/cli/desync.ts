import { RollroomError } from "../../core/errors.ts";
import { count } from "../count.ts";
import { explainRecording, type RecordingFindings } from "../replay/explain-recording.ts";
import { explainReport, type ReportFindings } from "../replay/explain-report.ts";
import { row } from "./check-report.ts";
import { defineCommand, GAME_FILE } from "./command.ts";
import { EXPORT_FLAG } from "./load-game.ts";
import { freshGames, freshGamesFor, loadMatch } from "./load-match.ts";

const GET_A_RECORDING = "For the first frame and fields that differed, add the recording of a client that differed.";

export const desync = defineCommand({
  summary: "Find where a match came apart, from the room's desync report and clients' recordings",
  operands: [GAME_FILE, "FILE", "[FILE]", "[FILE]"],
  flags: { export: EXPORT_FLAG },
  async run({ operands: [gamePath, ...paths], flags, progress }) {
    const bareGame = freshGames(gamePath, flags.export);
    const game = await bareGame();
    const files = await Promise.all(paths.map(async (path) => ({ path, ...(await loadMatch(game, path)) })));
    const stranger = files.find(({ header }) => header.seed !== files[0].header.seed);
    if (stranger) throw new RollroomError("bad_option", `${paths[0]} and ${stranger.path} are of different matches.`);
    if (!files.some((file) => file.desync || file.history)) {
      const cure = "Give the room's report, from /rooms/CODE/desync, or a recording from createRecorder().";
      throw new RollroomError("bad_option", `A plain replay holds no trace of a desync. ${cure}`);
    }

    const freshGame = freshGamesFor(bareGame, files[0]);
    const longest = files.reduce((best, file) => (file.log.confirmed > best.log.confirmed ? file : best));
    const reports: (ReportFindings & { file: string })[] = [];
    const recordings: (RecordingFindings & { file: string })[] = [];
    for (const file of files) {
      const { path } = file;
      const onFrame = (frames: number) => progress(`${path}: frame ${frames}`);
      if (file.desync) reports.push({ file: path, ...explainReport(await freshGame(), file, file.desync) });
      if (file.history) recordings.push({ file: path, ...(await explainRecording(freshGame, file, longest, onFrame)) });
    }

    const sections = [
      // A recording has the first frame that differed. By a report's frame, those fields have changed many others.
      ...recordings.map((findings) => `${findings.file}\n${recordingRow(findings)}`),
      ...reports.map(({ file, problem }) => `${file}\n${row("FAIL", "report", problem)}`),
      ...(recordings.length === 0 ? [GET_A_RECORDING] : []),
    ];
    const ok = reports.length === 0 && recordings.every(({ problem }) => !problem);
    return { ok, text: sections.join("\n\n"), data: { reports, recordings } };
  },
});

export function recordingRow({ problem, rollbacks, frames }: RecordingFindings): string {
  if (problem) return row("FAIL", "rollbacks", problem);
  if (frames > 0)
    return row("ok", "rollbacks", `${rollbacks} repeated, and ${count(frames, "frame")} unchanged by them`);
  const cure = `If the client joined late, give "rollroom desync" the room's replay as well.`;
  return row("skip", "rollbacks", `there is no log to compare them with. ${cure}`);
}
