import { rate, rating } from "openskill";
import { expect, test } from "vitest";
import { BY_VERSION, total } from "../../records/console/page/measures.ts";
import { NEWCOMER, pointsOf, rateMatch } from "../../records/ratings.ts";
import { countMatch } from "../../records/stats.ts";

const IN_ORDER = { game: "any", place: (seat) => seat };
const PAIRS = { ...IN_ORDER, team: (seat) => Math.floor(seat / 2) };

function skills(players, rules = IN_ORDER, rest = {}) {
  const seated = players.map((player, seat) => ({ seat, ...(typeof player === "string" ? { user: player } : player) }));
  const match = { madeBy: "quickMatch", refereed: true, reason: "finished", players: seated, ...rest };
  return Object.fromEntries(rateMatch(match, rules, () => NEWCOMER));
}
/** 1 for each user who gained, and -1 for each who lost. */
const moves = (...given) =>
  Object.fromEntries(Object.entries(skills(...given)).map(([user, { mu }]) => [user, Math.sign(mu - NEWCOMER.mu)]));

test("a duel, a tie, teams and a free-for-all are rated as openskill rates them", () => {
  const teamsOf = (...sizes) => sizes.map((size) => Array(size).fill(rating()));
  const ours = (...given) => Object.values(skills(...given));
  expect(pointsOf(NEWCOMER)).toBe(1000);
  expect(ours(["a", "b"])).toEqual(rate(teamsOf(1, 1)).flat());
  expect(ours(["a", "b"], { place: () => 1 })).toEqual(rate(teamsOf(1, 1), { rank: [1, 1] }).flat());
  expect(ours(["a", "b", "c", "d"], PAIRS)).toEqual(rate(teamsOf(2, 2)).flat());
  const scores = [30, 10, 50];
  const byScore = { place: (seat) => -scores[seat] };
  expect(ours(["a", "b", "c"], byScore)).toEqual(rate(teamsOf(1, 1, 1), { score: scores }).flat());
});

test.each([
  [{ madeBy: "players" }, {}],
  [{ refereed: false }, {}],
  [{ reason: "abandoned" }, {}],
  [{ reason: "game_error" }, {}],
  [{ madeBy: "server" }, { a: 1, b: -1 }],
])("with %j the ratings move by %j", (rest, expected) => {
  expect(moves(["a", "b"], IN_ORDER, rest)).toEqual(expected);
});

test("a leaver loses, whatever the result says, and whoever played on in their seat", () => {
  const left = { user: "a", left: "quit", leftAt: 5 };
  expect(moves([left, "b"])).toEqual({ a: -1, b: 1 });
  expect(moves([{ ...left, bot: true }, "b"])).toEqual({ a: -1, b: 1 });
  expect(moves([left, "b", { seat: 0, user: "late", droppedIn: true }])).toEqual({ a: -1, b: 1 });
  expect(moves([left, "b", "c", "d"], PAIRS)).toEqual({ a: -1, b: 1, c: -1, d: -1 });
  const last = { user: "b", left: "quit", leftAt: 6 };
  expect(moves([left, last], IN_ORDER, { reason: "abandoned" })).toEqual({ a: -1, b: 1 });
});

test("bots earn nobody anything", () => {
  const bot = { bot: true };
  expect(moves(["a", bot])).toEqual({});
  expect(moves(["a", "b", bot, "c"], PAIRS)).toEqual({});
  expect(skills(["a", bot, "b", bot])).toEqual(skills(["a", "b"]));
});

test("nobody gains from a second seat of their own, and a player with no user is only an opponent", () => {
  expect(moves(["a", "b", "a"]).a).toBe(-1);
  expect(moves([{}, "b"])).toEqual({ b: -1 });
});

test("a place that is no number is an error", () => {
  expect(() => skills(["a", "b"], { game: "any", place: () => undefined })).toThrow("place of seat 0 in any");
});

test("the console's figures are those of the people in the matches", () => {
  const seat = (meanRollbackDepth, rtt, filledFrames = 0) => ({ meanRollbackDepth, rtt, filledFrames });
  const players = [{ seat: 0 }, { seat: 1 }, { seat: 2, bot: true }];
  const match = { reason: "finished", frame: 100, durationMs: 1_800_000, desyncs: 0, players };
  const rows = [
    { ...match, telemetry: [seat(2, 35), seat(2.2, 38), seat(0, undefined, 100)] },
    { ...match, reason: "game_error", desyncs: 1, telemetry: [seat(0.4, 20), seat(7, 180, 20)] },
  ].map((one) => ({ counts: countMatch(one, false) }));
  const figures = BY_VERSION.map(({ value, format }) => format(value(total(rows))));
  expect(figures).toEqual(["50%", "50%", "50%", "5%", "2", "8", "40 ms", "200 ms", "$0.0084"]);
});
