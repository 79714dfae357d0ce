import { expect, test } from "vitest";
import { OpenTurns } from "../../room/match/sequencer/turns/open-turns.ts";
import { decodeJson } from "../../room/storage/json.ts";
import { Row } from "../../room/storage/row.ts";

const BOTH = { opened: 0, seats: [0, 1] };
const FIRST = { opened: 0, seats: [0] };
const roster = { all: [0, 1].map((seat) => ({ id: seat + 1, seats: [seat] })) };

function open(stored) {
  const table = { clock: { now: 0 }, announced: [], writes: [] };
  const row = new Row({ commit: (_, bytes) => table.writes.push(decodeJson(bytes)) }, "match", stored);
  const announceTurn = (seats) => table.announced.push(seats);
  return { ...table, row, turns: new OpenTurns(row, { turnSeconds: 10, clock: table.clock, roster, announceTurn }) };
}

test("a turn is announced once, and is due when all its moves are in", () => {
  const { turns, announced } = open();
  turns.back(1, BOTH, [0]);
  turns.back(2, BOTH, [1]);
  turns.addMove({ ...BOTH, seat: 1, data: "b" });
  expect([turns.due, announced]).toEqual([undefined, [[0, 1]]]);
  turns.addMove({ ...BOTH, seat: 0, data: "a" });
  expect(turns.close(turns.due).moves.map(({ data }) => data)).toEqual(["a", "b"]);
  expect(turns.state).toEqual({ turns: [], moves: [] });
});

test("a false turn neither reveals the true one's move nor moves its deadline", () => {
  const { turns, clock } = open();
  turns.back(1, BOTH, [0]);
  turns.addMove({ ...BOTH, seat: 0, data: "secret" });
  clock.now = 4000;
  turns.back(2, FIRST, [1]);
  expect([turns.movesFor(FIRST), turns.due, turns.alarm]).toEqual([[], undefined, 10_000]);
});

test("a move carries over when a command takes another seat out of the turn, and that seat says so", () => {
  const { turns } = open();
  turns.back(1, BOTH, [0]);
  turns.addMove({ ...BOTH, seat: 0, data: "a" });
  turns.doubt();
  turns.back(2, FIRST, [1]);
  expect(turns.close(turns.due)).toEqual({ type: "turn", ...FIRST, moves: [{ seat: 0, data: "a" }] });
});

test("a turn times out at its deadline, and a little later if a frame has put it in doubt", () => {
  const { turns, clock } = open();
  turns.back(1, FIRST, [0]);
  clock.now = 10_000;
  expect(turns.due).toMatchObject(FIRST);
  turns.doubt();
  expect([turns.due, turns.alarm]).toEqual([undefined, 12_000]);
});

test("a move that is sent back near the deadline gets time to come again", () => {
  const { turns, clock } = open();
  turns.back(1, FIRST, [0]);
  clock.now = 9500;
  turns.allowResend(0, 1);
  expect(turns.alarm).toBe(10_000);
  turns.allowResend(0, 0);
  expect(turns.alarm).toBe(11_500);
});

test("every change is stored without being asked for, and a repeated report stores nothing", () => {
  const { turns, row, writes } = open({});
  turns.back(1, BOTH, [0]);
  turns.addMove({ ...BOTH, seat: 0, data: "a" });
  row.flush();
  turns.back(1, BOTH, [0]);
  row.flush();
  expect(writes).toHaveLength(1);
  expect(open(writes[0]).turns.movesFor(BOTH)).toMatchObject([{ seat: 0, data: "a" }]);
});
