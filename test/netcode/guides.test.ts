// The guides to pausing and to rounds are recipes and not features, so these tests play their very code.
import { expect, test } from "vitest";
import { importSample } from "../support/docs.ts";
import { clientsOf, expectAgreement, heard, NEAR, startMatch } from "../support/netcode.ts";

test("a pause stops both players in one state, and ends by its owner's word or by itself", async () => {
  const { game } = await importSample("pause", "game");
  const player = { latency: 60, delay: 0 };
  const simulation = startMatch([player, player], { game });
  const [ann, bob] = clientsOf(simulation);
  simulation.run(2000);
  ann.command("pause");
  simulation.run(1000);
  const { x, played } = structuredClone(ann.state);
  const { frame } = ann;
  bob.command("resume");
  simulation.run(5000);
  for (const { state } of [ann, bob]) expect(state).toMatchObject({ x, played });
  expect(ann.frame - frame).toBeGreaterThan(290);

  ann.command("resume");
  simulation.run(2500);
  expect(bob.state.played).toBe(played);
  simulation.run(1500);
  expect(bob.state.played).toBeGreaterThan(played);

  const pauses = [1, 2, 3].map(() => {
    ann.command("pause");
    simulation.run(29_000);
    const held = bob.state.pause > 0;
    simulation.run(2000);
    expect(bob.state.pause).toBe(0);
    return held;
  });
  expect(pauses).toEqual([true, true, false]);
  expectAgreement(simulation, 6000);
});

test("a paused turn outlasts its clock, and resumes with a full one", async () => {
  const { game } = await importSample("pause", "turns");
  const player = { ...NEAR, move: () => undefined };
  const simulation = startMatch([player, player], { game, room: { referee: true } });
  const [ann, bob] = clientsOf(simulation);
  simulation.run(20_000);
  bob.command("pause");
  simulation.run(45_000);
  expect(ann.state).toEqual({ toMove: 0, paused: true });
  bob.command("resume");
  simulation.run(29_000);
  expect(ann.state).toEqual({ toMove: 0, paused: false });
  simulation.run(2000);
  expect(ann.state.toMove).toBe(1);
});

test("a round won only by a wrong guess is drawn but never announced, and a rematch starts afresh", async () => {
  const { game } = await importSample("rounds", "game");
  // Seat 1 lets go one step short of the first round's win, and then seat 0 pulls.
  const pulls = [(frame) => frame > 320, (frame) => frame >= 180 && frame < 279];
  const players = pulls.map((pull) => ({ latency: 60, delay: 0, input: (frame) => ({ pull: pull(frame) }) }));
  const simulation = startMatch(players, { game });
  const clients = clientsOf(simulation);
  const [effects, cancels, ends] = ["effect", "cancel", "end"].map((name) => heard(clients[0], name));
  expect(simulation.runUntil(() => clients[0].state.round.winner === 1, 10_000)).toBe(true);
  expect(simulation.runUntil(() => clients.every(({ status }) => status === "ended"), 30_000)).toBe(true);
  expect(effects.map(({ data }) => data.seat)).toEqual([0, 0]);
  expect(cancels).toEqual([]);
  expect(ends).toMatchObject([{ result: { winner: 0 } }]);

  for (const client of clients) client.rematch();
  simulation.run(2000);
  expect(clients[0].match).toBe(2);
  expect(clients[0].state.wins).toEqual([0, 0]);
});
