import * as v from "valibot";
import { ByteReader, ByteWriter } from "./bytes.ts";
import { MAX_SEATS } from "./limits.ts";
import type { MatchEnd, MatchHeader } from "./match.ts";
import { checked, readingReplay, seal, unseal } from "./replay-envelope.ts";
import { gameIdentity, payload, whole } from "./schemas.ts";

export interface ReplayContents {
  header: MatchHeader;
  /** Absent while the match is running. */
  end?: MatchEnd;
  /** Log records, as `logCodec` encodes them. */
  log: Uint8Array;
  /** Makes the file a desync report: the worlds that the two sides had at one frame, as `WorldSave` encodes them. */
  desync?: { frame: number; sides: { label: string; world: Uint8Array }[] };
  /** Makes the file a recording: all that one client's engine did, as `historyCodec` encodes it. */
  recording?: Uint8Array;
}

const summary = v.object({
  header: v.pipe(
    v.object({
      game: gameIdentity,
      seed: whole(),
      options: payload(),
      roster: v.pipe(v.array(v.object({ seat: whole(), player: payload() })), v.maxLength(MAX_SEATS)),
      hashEvery: whole(1),
    }),
    v.check(({ game, roster }) => roster.every(({ seat }) => seat < game.seats.max), "a seat is not in the game"),
  ),
  end: v.optional(
    v.object({
      reason: v.picklist(["finished", "abandoned", "desync", "too_long", "game_error"]),
      frame: whole(),
      result: payload(Number.POSITIVE_INFINITY),
      refereed: v.boolean(),
    }),
  ),
  desync: v.optional(v.object({ frame: whole(), labels: v.pipe(v.array(v.string()), v.maxLength(MAX_SEATS)) })),
});

export function writeReplayFile({ header, end, log, desync, recording }: ReplayContents): Uint8Array<ArrayBuffer> {
  const writer = new ByteWriter();
  writer.json({
    header,
    end,
    desync: desync && { frame: desync.frame, labels: desync.sides.map((side) => side.label) },
  });
  writer.bytes(log);
  for (const side of desync?.sides ?? []) writer.bytes(side.world);
  if (recording) writer.bytes(recording);
  return seal(writer.finish());
}

/** Throws `bad_replay` or `unknown_format`, with the cause. The log is checked when it is read: see `readReplayLog`. */
export function readReplayFile(bytes: Uint8Array | ArrayBuffer): ReplayContents {
  const reader = new ByteReader(unseal(bytes));
  return readingReplay(() => {
    const { header, end, desync } = checked(summary, reader.json());
    const log = reader.bytes();
    const sides = desync?.labels.map((label) => ({ label, world: reader.bytes() })) ?? [];
    const recording = reader.remaining > 0 ? reader.bytes() : undefined;
    return { header, end, log, desync: desync && { frame: desync.frame, sides }, recording };
  });
}
