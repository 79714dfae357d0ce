import { expect, test } from "vitest";
import { tally } from "../support/games.ts";
import { mean } from "../support/netcode.ts";
import { clientsIn, notesIn, openLab, watch } from "./support.ts";

const depths = (reading, side) => reading("rollback", side).filter((depth) => depth > 0);
const expectAgreement = (lab) => expect(lab.experiment.simulation.findDisagreement()).toBeUndefined();

test("lockstep at 200 ms crawls, and reaches full speed with 8 frames of delay", () => {
  const lab = openLab("lockstep");
  expect(mean(watch(lab, 3)("speed", 0))).toBeLessThan(50);
  lab.change({ delay: 8 });
  watch(lab, 2);
  expect(mean(watch(lab, 2)("speed", 0))).toBeGreaterThan(99);
  expect(clientsIn(lab).map(({ stats }) => stats.rollbacks)).toEqual([0, 0]);
  expectAgreement(lab);
});

test("the same with rollback runs at full speed", () => {
  const lab = openLab("rollback");
  expect(lab.experiment.settings).toEqual({ ...openLab("lockstep").experiment.settings, rollback: true });
  const reading = watch(lab, 4);
  for (const side of [0, 1]) {
    expect(mean(reading("speed", side))).toBeGreaterThan(99);
    expect(depths(reading, side).length).toBeGreaterThan(3);
  }
  expectAgreement(lab);
});

test("in one-sided rollback, A takes every one", () => {
  const lab = openLab("one-sided");
  watch(lab, 0.5);
  const reading = watch(lab, 6);
  expect(mean(reading("lead", 0))).toBeCloseTo(6, 0);
  expect(mean(depths(reading, 0))).toBeGreaterThan(10);
  expect(depths(reading, 1)).toEqual([]);
  expectAgreement(lab);
});

test("pacing fixes it, and slows A by no more than a tenth", () => {
  const lab = openLab("pacing");
  expect(watch(lab, 2.9)("lead", 0).at(-1)).toBeCloseTo(6, 0);
  const speeds = watch(lab, 3)("speed", 0);
  // A second's count of whole frames can be one short.
  expect(Math.min(...speeds)).toSatisfy((slowest) => slowest >= 90 - 100 / 60 && slowest < 95);
  const reading = watch(lab, 4);
  expect(Math.abs(mean(reading("lead", 0)))).toBeLessThan(1);
  expect(Math.abs(mean(depths(reading, 0)) - mean(depths(reading, 1)))).toBeLessThanOrEqual(1.5);
  expect(lab.experiment.settings.pacing).toBe(true);
  expectAgreement(lab);
});

test("while B's tab sleeps A plays on, and then B comes back", () => {
  const lab = openLab("sleep");
  const reading = watch(lab, 7);
  expect(Math.min(...reading("speed", 0))).toBeGreaterThan(97);
  expect(Math.min(...reading("speed", 1))).toBe(0);
  expect(notesIn(lab).join()).toMatch(/asleep.*room plays for it.*seat back/);
  expect(Math.abs(reading("lead", 0).at(-1))).toBeLessThan(1);
  expectAgreement(lab);
});

test.each([
  ["the brawler", undefined],
  ["a game that says nothing of how to corrupt it", { game: tally }],
])("a desync is caught and mended, in %s", (_name, subject) => {
  const lab = openLab("desync", subject);
  const { simulation } = lab.experiment;
  const agreeOn = (frame) => new Set(simulation.players.map(({ witness }) => witness.hashes.get(frame))).size === 1;
  expect(simulation.runUntil(() => lab.experiment.isDesynced(1), 4000)).toBe(true);
  const struck = clientsIn(lab)[1].frame;
  watch(lab, 0.8);
  expect(agreeOn(Math.ceil(struck / 30) * 30)).toBe(false);

  watch(lab, 4);
  expect(notesIn(lab).filter((text) => text.startsWith("Desync"))).toHaveLength(1);
  expect(lab.experiment.isDesynced(1)).toBe(false);
  // Only what was planted is named, and none of what followed from it.
  const planted = subject ? [] : ["state.fighters[1].damage", "state.fighters[1].x"];
  expect(lab.desync.fields.map((line) => line.split(" ")[0]).sort()).toEqual(["ctx.random", ...planted]);
  // The repair goes back a whole second.
  expect(Math.max(...lab.experiment.samples.flatMap(({ rollback }) => rollback))).toBeLessThan(30);
  expect(clientsIn(lab).map(({ status }) => status)).toEqual(["playing", "playing"]);
  expect(clientsIn(lab)[1].confirmedFrame).toBeGreaterThan(struck + 240);
  expectAgreement(lab);
});

test("on bad Wi-Fi both add sockets, and the deep rollbacks go", () => {
  function deepRollbacks(change) {
    const lab = openLab("loss", { game: tally });
    lab.change(change);
    watch(lab, 10);
    const deep = [watch(lab, 10), watch(lab, 10)]
      .flatMap((reading) => [...depths(reading, 0), ...depths(reading, 1)])
      .filter((depth) => depth > 5);
    expectAgreement(lab);
    return { count: deep.length, notes: notesIn(lab).sort() };
  }
  const [on, off] = [{}, { extraSockets: false }].map(deepRollbacks);
  expect(on.notes).toEqual(["A has seen stalls, and adds sockets.", "B has seen stalls, and adds sockets."]);
  expect(off.count).toBeGreaterThan(5);
  expect(on.count).toBeLessThan(off.count / 4);
});
