// D1 bills each index entry as a row written, so every index here is needed by a page. A match's id begins with the time
// of its start, which orders the lists and the expiry with no index for that.

/** Each entry takes the tables from one version to the next. A released entry never changes, and later ones only add. */
export const MIGRATIONS: readonly (readonly string[])[] = [
  [
    // `ended_at` with no `reason` is a match whose room has gone without a word.
    `CREATE TABLE matches (
      id TEXT PRIMARY KEY, room TEXT NOT NULL, number INTEGER NOT NULL, game TEXT NOT NULL, version INTEGER NOT NULL,
      started_at INTEGER NOT NULL, people INTEGER NOT NULL, players TEXT NOT NULL,
      ended_at INTEGER, reason TEXT, result TEXT, fault TEXT
    ) WITHOUT ROWID`,
    "CREATE INDEX running_matches ON matches (id) WHERE ended_at IS NULL",
    "CREATE INDEX faulty_matches ON matches (id) WHERE fault IS NOT NULL",
    "CREATE TABLE plays (user TEXT, match TEXT, PRIMARY KEY (user, match)) WITHOUT ROWID",

    // Where a user may be sitting. The room itself has the last word.
    `CREATE TABLE seats (
      user TEXT, room TEXT, game TEXT NOT NULL, seen_at INTEGER NOT NULL, PRIMARY KEY (user, room)
    ) WITHOUT ROWID`,
    "CREATE INDEX seats_by_age ON seats (seen_at)",

    `CREATE TABLE ratings (
      user TEXT, game TEXT, name TEXT, mu REAL NOT NULL, sigma REAL NOT NULL, points INTEGER NOT NULL,
      played INTEGER NOT NULL, rated_at INTEGER NOT NULL, banned INTEGER NOT NULL, PRIMARY KEY (user, game)
    ) WITHOUT ROWID`,
    "CREATE INDEX leaderboard ON ratings (game, points DESC, user) WHERE NOT banned",
    // `counts` is JSON: how many players have each number of points.
    "CREATE TABLE censuses (game TEXT PRIMARY KEY, counts TEXT NOT NULL) WITHOUT ROWID",

    "CREATE TABLE blocks (user TEXT, blocked TEXT, since INTEGER NOT NULL, PRIMARY KEY (user, blocked)) WITHOUT ROWID",
    "CREATE INDEX blockers ON blocks (blocked, since)",
    "CREATE TABLE bans (user TEXT PRIMARY KEY, since INTEGER NOT NULL) WITHOUT ROWID",
    // The hash of an erased user's id is kept for some days, so that a late hook does not bring them back.
    "CREATE TABLE erasures (hash TEXT PRIMARY KEY, erased_at INTEGER NOT NULL) WITHOUT ROWID",
    `CREATE TABLE transfers (
      hash TEXT PRIMARY KEY, user TEXT NOT NULL UNIQUE, sealed TEXT NOT NULL, expires_at INTEGER NOT NULL
    ) WITHOUT ROWID`,

    // `counts` is JSON: sums over the matches that ended in that hour.
    `CREATE TABLE stats (
      hour INTEGER, game TEXT, version INTEGER, counts TEXT NOT NULL, PRIMARY KEY (hour, game, version)
    ) WITHOUT ROWID`,
    "CREATE TABLE chores (name TEXT PRIMARY KEY, due_at INTEGER NOT NULL) WITHOUT ROWID",
    "INSERT INTO chores VALUES ('expiry', 0), ('census', 0)",
  ],
  [
    "CREATE TABLE visits (user TEXT, room TEXT, seen_at INTEGER NOT NULL, PRIMARY KEY (user, room)) WITHOUT ROWID",
    "CREATE INDEX visits_by_age ON visits (seen_at)",
  ],
];
