import type { Game } from "../../core/game/game.ts";
import { decodeImage, hashWorld } from "../../core/game/world-save.ts";
import { hashState } from "../../core/state/index.ts";
import { describeFields } from "../sync-test/describe.ts";
import type { MatchFile } from "./match-file.ts";
import { createWorld, straightRun } from "./runs.ts";
import { orGameError, span } from "./verify.ts";

export interface ReportFindings {
  /** The sides agreed after this many frames, and differed after this many. */
  agreedAt: number;
  differedAt: number;
  /** The fields in which each side differs from a straight run of the log. None, if it does not. */
  sides: { label: string; fields: string[] }[];
  problem: string;
}

/** Holds the states in a room's desync report against a straight run of its log. */
export function explainReport(game: Game, file: MatchFile, desync: NonNullable<MatchFile["desync"]>): ReportFindings {
  const differedAt = desync.frame;
  const agreedAt = [...file.log.hashes.keys()].findLast((frame) => frame < differedAt) ?? 0;
  const truth = orGameError(() => {
    for (const { frames, world } of straightRun(game, file)) if (frames === differedAt) return world;
    return "The report's log ends before that.";
  });
  const heading = `The states first differed ${span(agreedAt, differedAt)}.`;
  if (typeof truth === "string") return { agreedAt, differedAt, sides: [], problem: `${heading} ${truth}` };

  const sides = desync.sides.map(({ label, world }) => ({
    label,
    fields: hashOf(game, file, truth) === hashOf(game, file, world) ? [] : describeFields(game, truth, world),
  }));
  const lines = sides.flatMap(({ label, fields }) =>
    fields.length === 0
      ? [`${label} had what a straight run gives`]
      : [`${label} did not have what a straight run gives:`, ...fields.map((field) => `  ${field}`)],
  );
  if (sides.length < 2) lines.push("a state is missing: it was too large to keep, or its client did not send it");
  return { agreedAt, differedAt, sides, problem: [`${heading} After frame ${differedAt - 1}:`, ...lines].join("\n  ") };
}

/** Equal states can differ in their bytes: one that came from a snapshot shares fewer of its constants. */
function hashOf(game: Game, { header }: MatchFile, encoded: Uint8Array): number {
  // Hooks are not asked to load bytes that may be damaged.
  if (game.classes.hasOpaque) return hashState(decodeImage(encoded, game), game.classes);
  const world = createWorld(game, header, encoded);
  const hash = hashWorld(world);
  world.dispose();
  return hash;
}
