import { ByteReader, ByteWriter } from "./bytes.ts";
import type { MatchEnd, MatchHeader } from "./match.ts";

export interface ReplayContents {
  header: MatchHeader;
  /** Absent while the match is running. */
  end?: MatchEnd;
  /** Log records, as `logCodec` encodes them. */
  log: Uint8Array;
  /** Makes the file a desync report: the worlds that the two sides had at one frame, as `WorldSave` encodes them. */
  desync?: { frame: number; sides: { label: string; world: Uint8Array }[] };
}

export function writeReplayFile({ header, end, log, desync }: ReplayContents): Uint8Array<ArrayBuffer> {
  const writer = new ByteWriter();
  writer.json({
    header,
    end,
    desync: desync && { frame: desync.frame, labels: desync.sides.map((side) => side.label) },
  });
  writer.bytes(log);
  for (const side of desync?.sides ?? []) writer.bytes(side.world);
  return writer.finish();
}

export function readReplayFile(bytes: Uint8Array): ReplayContents {
  const reader = new ByteReader(bytes);
  const { header, end, desync } = reader.json() as ReplayContents & { desync?: { labels: string[] } };
  const log = reader.bytes();
  const sides = desync?.labels.map((label) => ({ label, world: reader.bytes() })) ?? [];
  return { header, end, log, desync: desync && { frame: desync.frame, sides } };
}
