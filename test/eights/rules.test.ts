import { soak, syncTest, testTable } from "rollroom/devtools";
import { expect, test } from "vitest";
import { RANKS } from "../../demo/eights/cards.ts";
import { eights } from "../../demo/eights/rules.ts";
import { clientsOf, NEAR, startMatch } from "../support/netcode.ts";

const card = (name) => 13 * "SHCD".indexOf(name.at(-1)) + RANKS.indexOf(name.slice(0, -1));
const cards = (names) => names.split(" ").map(card);

/** Seat 0 is to play on the five of spades. */
const tableWith = (hands, state = {}, options = {}) =>
  testTable(eights, { options, state: { hands: hands.map(cards), pile: cards("5S"), suit: 0, ...state } });

test("a card fits by suit or rank, and an eight fits anything and names the suit", async () => {
  const table = await tableWith(["2S 5H 8D KC", "3S 4C"]);
  expect(table.view(0).playable).toEqual(cards("2S 5H 8D"));
  for (const move of [{ card: card("KC") }, { card: card("3S") }, { card: card("8D"), suit: "length" }, null, "pass"]) {
    expect(() => table.play(0, move)).toThrow(expect.objectContaining({ code: "illegal_move" }));
  }
  table.play(0, { card: card("8D"), suit: 2 });
  expect(table.view(1).playable).toEqual(cards("4C"));
});

test("a player draws once and may then pass, and the clock does both for them", async () => {
  const table = await tableWith(["KC", "KD"], { stock: [], pile: cards("2H 3H 5S") });
  table.play(0, "draw");
  expect(() => table.play(0, "draw")).toThrow("cannot draw again");
  table.play(0, "pass");
  table.timeOut();
  expect([table.active, table.view(0).counts, table.state.pile]).toEqual([[0], [2, 2], cards("5S")]);
  expect([table.view(0).mayDraw, table.botMove(0)]).toEqual([false, "pass"]);
});

test("the seat of a removed bot is dealt out, even on its turn", () => {
  const simulation = startMatch([{ ...NEAR, bots: 2, move: () => undefined }], { game: eights });
  const [host] = clientsOf(simulation);
  for (const move of ["draw", "pass"]) {
    host.play(move);
    simulation.run(200);
  }
  expect(host.getSnapshot().turn.active).toEqual([1]);
  host.kick(1);
  simulation.run(200);
  expect([host.getSnapshot().turn.active, host.state.order, host.state.counts]).toEqual([[2], [0, 2], [6, 0, 5]]);
});

test("a view has no card of another hand or of the stock", async () => {
  const [one, other] = [await tableWith(["2S", "3S 4C"]), await tableWith(["2S", "8H KD"], { stock: cards("AH") })];
  for (const seat of [0, -1]) expect(one.view(seat)).toEqual(other.view(seat));
});

test("going out scores the other hands, which are shown before the next deal, until the target is reached", async () => {
  const table = await tableWith(["2S", "8H KD AC"]);
  table.play(0, { card: card("2S") });
  expect([table.view(-1).showdown.hands[1], table.view(1).scores[0]]).toEqual([cards("8H KD AC"), 61]);
  expect([table.active, table.turnSeconds]).toEqual([[], 6]);
  table.timeOut();
  expect([table.active, table.view(0).counts, table.view(0).showdown]).toEqual([[1], [7, 7], null]);

  const last = await tableWith(["2S", "8H"], { scores: [50, 99] });
  last.play(0, { card: card("2S") });
  expect(last.result).toEqual({ winner: 0 });
});

test("bots play it out with no card lost, and it holds up in the sync test and the soak", async () => {
  const table = await testTable(eights, { seats: 6, options: { target: 200 } });
  for (let steps = 0; !table.ended && steps < 5000; steps++) {
    const [seat] = table.active;
    if (seat === undefined) table.timeOut();
    else table.play(seat, table.botMove(seat));
    const { hands, stock, pile } = table.state;
    expect(new Set([...hands.flat(), ...stock, ...pile]).size).toBe(52);
  }
  expect([table.ended, table.state.round > 1]).toEqual([true, true]);
  await syncTest(eights, { frames: 300 });
  expect((await soak(eights, { matches: 10, frames: 60 })).failures).toEqual([]);
});
