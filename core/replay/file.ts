import * as v from "valibot";
import type { GameIdentity } from "../game/identity.ts";
import { MAX_SEATS } from "../limits.ts";
import type { MatchEnd, MatchHeader } from "../log/match.ts";
import { ByteReader, ByteWriter, join, lengthOf, type Pieces } from "../wire/bytes.ts";
import { gameIdentity, payload, whole } from "../wire/schemas.ts";
import { checked, readingReplay, seal, unseal } from "./envelope.ts";

export interface Migration {
  game: GameIdentity;
  /** As in a header. It differs from that one's if the match was not secret at first. */
  key?: number[];
  world: Uint8Array;
}

export interface ReplayContents {
  header: MatchHeader;
  /** Absent while the match is running. */
  end?: MatchEnd;
  /** Log records, as `logCodec` encodes them. */
  log: Uint8Array;
  /** Each new version that took a turn match over, and the world that it began from. */
  migrations?: Migration[];
  /** Makes the file a desync report: the worlds that the two sides had at one frame, as `WorldSave` encodes them. */
  desync?: { frame: number; sides: { label: string; world: Uint8Array }[] };
  /** Makes the file a recording: all that one client's engine did, as `historyCodec` encodes it. */
  recording?: Uint8Array;
}

const matchPlayer = v.object({
  seat: whole(0, MAX_SEATS - 1),
  player: payload(),
  bot: v.optional(v.boolean()),
  droppedIn: v.optional(v.boolean()),
  left: v.optional(v.picklist(["quit", "kicked", "expired"])),
});

const secretKey = v.optional(v.pipe(v.array(whole(0, 2 ** 32 - 1)), v.length(8)));

const summary = v.object({
  header: v.pipe(
    v.object({
      game: gameIdentity,
      seed: whole(),
      key: secretKey,
      options: payload(),
      roster: v.pipe(
        v.array(v.object({ seat: whole(), player: payload(), profile: payload(), bot: v.optional(v.boolean()) })),
        v.maxLength(MAX_SEATS),
      ),
      hashEvery: whole(1),
      content: v.optional(whole()),
      hashesSharing: v.optional(v.boolean()),
      savesNames: v.optional(v.boolean()),
      initialHash: v.optional(whole()),
    }),
    v.check(({ game, roster }) => roster.every(({ seat }) => seat < game.seats.max), "a seat is not in the game"),
    v.check(({ game, key }) => !game.secret === !key, "only a secret game has a key"),
  ),
  end: v.optional(
    v.object({
      reason: v.picklist(["finished", "abandoned", "desync", "too_long", "game_error"]),
      frame: whole(),
      result: payload(Number.POSITIVE_INFINITY),
      players: v.optional(v.array(matchPlayer)),
      refereed: v.boolean(),
      problem: v.optional(
        v.object({ code: v.picklist(["too_large", "too_slow", "illegal_move", "needs_referee"]), message: v.string() }),
      ),
    }),
  ),
  migrations: v.optional(v.array(v.object({ game: gameIdentity, key: secretKey })), []),
  desync: v.optional(v.object({ frame: whole(), labels: v.pipe(v.array(v.string()), v.maxLength(MAX_SEATS)) })),
});

export function writeReplayFile({ log, ...contents }: ReplayContents): Uint8Array<ArrayBuffer> {
  return join(streamReplayFile(contents, () => [log]));
}

/** The same file, for a log that may be too large to hold in memory. */
export function streamReplayFile(contents: Omit<ReplayContents, "log">, log: Pieces): Pieces {
  const { header, end, migrations = [], desync, recording } = contents;
  const writer = new ByteWriter();
  writer.json({
    header,
    end,
    migrations: migrations.length > 0 ? migrations.map(({ game, key }) => ({ game, key })) : undefined,
    desync: desync && { frame: desync.frame, labels: desync.sides.map((side) => side.label) },
  });
  writer.uint(lengthOf(log()));
  const before = writer.finish();
  for (const { world } of migrations) writer.bytes(world);
  for (const side of desync?.sides ?? []) writer.bytes(side.world);
  if (recording) writer.bytes(recording);
  const after = writer.finish();
  return seal(function* () {
    yield before;
    yield* log();
    yield after;
  });
}

/** Throws `bad_replay` or `unknown_format`, with the cause. The log is checked when it is read: see `readReplayLog`. */
export function readReplayFile(bytes: Uint8Array | ArrayBuffer): ReplayContents {
  const reader = new ByteReader(unseal(bytes));
  return readingReplay(() => {
    const { header, end: ended, migrations: migrated, desync } = checked(summary, reader.json());
    // A file from before format 3 names only those who began the match.
    const end = ended && { ...ended, players: ended.players ?? header.roster };
    const log = reader.bytes();
    const migrations = migrated.map((migration) => ({ ...migration, world: reader.bytes() }));
    const sides = desync?.labels.map((label) => ({ label, world: reader.bytes() })) ?? [];
    const recording = reader.remaining > 0 ? reader.bytes() : undefined;
    return { header, end, log, migrations, desync: desync && { frame: desync.frame, sides }, recording };
  });
}
