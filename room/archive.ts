import { MatchLog } from "../core/log.ts";
import type { MatchEnd } from "../core/match.ts";
import { writeReplayFile } from "../core/replay-file.ts";
import type { MemberView, Phase } from "../core/wire/messages.ts";
import { logCodec } from "../core/wire/records.ts";
import type { RoomContext } from "./context.ts";
import type { RoomStorage } from "./host.ts";
import { viewRoom } from "./lobby.ts";
import type { Match } from "./match.ts";
import { loadMatchRecord, type SeatTelemetry } from "./match-record.ts";
import { KEYS } from "./room-record.ts";

/** What anyone who knows a room's code may read of it. */
export interface RoomStatus {
  game: { name: string; version: number; seats: { min: number; max: number } };
  phase: Phase;
  epoch: number;
  members: MemberView[];
  spectators: number;
  match?: {
    number: number;
    confirmedFrame: number;
    refereed: boolean;
    end?: MatchEnd;
    /** The frame of the desync whose report is kept. */
    desyncFrame?: number;
    seats: SeatTelemetry[];
  };
}

export function describeRoom(context: RoomContext, match: Match | undefined): RoomStatus {
  const { game, phase, epoch } = context.room;
  return {
    game: { name: game.name, version: game.version, seats: game.seats },
    phase,
    epoch,
    members: viewRoom(context).members,
    spectators: context.peers.spectatorCount,
    match: match && {
      number: match.number,
      confirmedFrame: match.ledger.log.confirmed,
      refereed: match.record.refereed,
      end: match.record.end,
      desyncFrame: match.record.report?.frame,
      seats: match.record.telemetry,
    },
  };
}

/** A match's confirmed frames as a replay file. With `withReport`, its desync report, which is a replay and more. */
export function exportMatch(
  storage: RoomStorage,
  number: number,
  current: Match | undefined,
  withReport: boolean,
): Uint8Array<ArrayBuffer> | undefined {
  const running = current?.number === number ? current : undefined;
  const record = running?.record ?? loadMatchRecord(storage, number);
  const report = withReport ? record?.report : undefined;
  if (!record || (withReport && !report)) return undefined;

  const log = new MatchLog(record.header.game.seats.max);
  for (const [, bytes] of storedSegments(storage, number)) for (const stored of logCodec.decode(bytes)) log.add(stored);
  const recent = running?.ledger.log;
  for (const unstored of recent?.records(recent.start, recent.confirmed) ?? []) log.add(unstored);

  const sides = (report?.labels ?? []).flatMap((label, side) => {
    const world = storage.get(KEYS.report(number, side));
    return world ? [{ label, world }] : [];
  });
  return writeReplayFile({
    header: record.header,
    end: record.end,
    log: logCodec.encode(log.records(0, record.end?.frame ?? log.confirmed)),
    desync: report && { frame: report.frame, sides },
  });
}

export function deleteMatch(storage: RoomStorage, number: number): void {
  if (number < 1) return;
  const segments = Array.from(storedSegments(storage, number), ([key]) => key);
  const others = [KEYS.match(number), KEYS.referee(number), KEYS.report(number, 0), KEYS.report(number, 1)];
  for (const key of [...segments, ...others]) storage.delete(key);
}

function* storedSegments(storage: RoomStorage, match: number): Generator<[key: string, bytes: Uint8Array]> {
  for (let index = 0; ; index++) {
    const key = KEYS.segment(match, index);
    const bytes = storage.get(key);
    if (!bytes) return;
    yield [key, bytes];
  }
}
