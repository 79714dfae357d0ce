import { randomBytes } from "node:crypto";

export const SECRET = "correct horse battery stäple";
export const SERVER = { entry: "test/records/server.ts", variables: { CONSOLE_SECRET: SECRET } };

export const newCredential = () => `guest.${randomBytes(32).toString("hex")}`;

let matches = 0;

/** What `onMatchEnd` is told of a quick match of `duel` that seat 0 won. */
export function endOf(users: string[], rest = {}) {
  return {
    game: { name: "duel", version: 1 },
    room: `room${++matches}`,
    match: 1,
    madeBy: "quickMatch",
    refereed: true,
    startedAt: Date.now() - 60_000,
    durationMs: 1000,
    players: users.map((user, seat) => ({ seat, user, player: { name: user } })),
    reason: "finished",
    result: { winner: 0 },
    frame: 10,
    desyncs: 0,
    telemetry: [],
    ...rest,
  };
}
