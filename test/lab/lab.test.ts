import { mountLab } from "rollroom/devtools";
import { expect, test } from "vitest";
import { captionShot } from "../../devtools/lab/captions.ts";
import { digitsGame, tally, tallyGame } from "../support/games.ts";
import { clientsIn, notesIn, openLab, watch } from "./support.ts";

const standingStill = (game = tally) => ({ game, bot: () => () => ({}) });

/** Nothing is mispredicted until the visitor, as A, starts to walk. */
function breakAtRollback(lab) {
  watch(lab, 1);
  lab.breakAtRollback();
  watch(lab, 0.5);
  expect(lab.paused).toBe(false);
  lab.pilot = () => ({ move: 1 });
  watch(lab, 1);
  return lab.inspection;
}

test("a rollback can be stepped through, from the wrong present to the right one", () => {
  const lab = openLab("rollback", standingStill());
  const { side, film } = breakAtRollback(lab);
  const { wrong, present, shots } = film;
  const replayed = Array.from({ length: present - wrong + 1 }, (_, steps) => [wrong + steps, steps]);
  expect([side, lab.paused]).toEqual([1, true]);
  expect(present - wrong).toBeGreaterThan(2);
  expect(shots.map(({ frame, state }) => [frame, state.x[0]])).toEqual([[present, 0], ...replayed]);

  const { now } = lab.experiment.simulation;
  const captions = [captionShot(lab.inspection, tally.layout)];
  for (let shot = 1; shot < shots.length; shot++) {
    lab.step();
    captions.push(captionShot(lab.inspection, tally.layout));
  }
  expect(captions[0]).toContain(`frame ${wrong} wrongly: A's “move” was 1, not 0`);
  expect(captions.at(-1)).toContain("back in the present");
  lab.stepBack();
  expect([lab.inspection.shot, lab.experiment.simulation.now]).toEqual([shots.length - 2, now]);

  const { frame } = clientsIn(lab)[0];
  for (let step = 0; step < 4; step++) lab.step();
  expect([lab.inspection, lab.paused, clientsIn(lab)[0].frame]).toEqual([undefined, true, frame + 3]);
});

test("the copies of a state with its own memory are all freed", () => {
  const loaded = new Set();
  const snapshot = {
    save: (state) => new TextEncoder().encode(JSON.stringify(state)),
    load(bytes) {
      const state = JSON.parse(new TextDecoder().decode(bytes));
      loaded.add(state);
      return state;
    },
    dispose: (state) => loaded.delete(state),
  };
  const lab = openLab("rollback", standingStill(tallyGame({ snapshot })));
  const { shots } = breakAtRollback(lab).film;
  expect(shots.every(({ state }) => loaded.has(state))).toBe(true);
  lab.experiment.dispose();
  expect(loaded.size).toBe(0);
});

test("the network's dials act on the running match", () => {
  const lab = openLab("rollback", { game: tally });
  const { experiment } = lab;
  lab.change({ ping: 40 });
  watch(lab, 1);
  expect(Math.max(...watch(lab, 2)("rollback", 0))).toBeLessThan(2);
  lab.change({ jitter: 50 });
  expect(Math.max(...watch(lab, 3)("rollback", 0))).toSatisfy((depth) => depth > 2 && depth < 9);
  lab.change({ jitter: 0, lossPercent: 5 });
  watch(lab, 4);
  for (const { stats } of clientsIn(lab)) expect(stats.stalls).toBeGreaterThan(0);
  lab.change({ lossPercent: 0, pacing: false, driftPercent: 2 });
  const lead = watch(lab, 5)("lead", 0);
  expect(lead.at(-1) - lead[9]).toBeCloseTo(0.02 * 60 * 4, 0);
  expect(lab.experiment).toBe(experiment);
});

const mashing = {
  game: tally,
  bot() {
    let calls = 0;
    return () => ({ jump: calls++ % 8 < 4 });
  },
};

test("the hybrid switch removes most of a masher's rollbacks", () => {
  const lab = openLab("rollback", mashing);
  const rollbacks = () => watch(lab, 3)("rollback", 0).filter(Boolean).length;
  const naive = rollbacks();
  lab.change({ hybrid: true });
  watch(lab, 15);
  expect(rollbacks()).toBeLessThan(naive / 2);
});

test("the direct switch removes most of the deep rollbacks that loss causes", () => {
  const lab = openLab("rollback", mashing);
  const deepRollbacks = () => watch(lab, 10)("rollback", 0).filter((depth) => depth > 8).length;
  lab.change({ lossPercent: 3 });
  const throughRoom = deepRollbacks();
  lab.change({ direct: true });
  expect(throughRoom).toBeGreaterThan(3);
  expect(deepRollbacks()).toBeLessThan(throughRoom / 2);
});

test("a match that ends is followed by another, with the visitor's settings", () => {
  const lab = openLab("rollback", { game: tally, options: { endAt: 120 } });
  const first = lab.experiment;
  lab.change({ ping: 60 });
  watch(lab, 5);
  expect(lab.experiment).not.toBe(first);
  expect(lab.experiment.settings.ping).toBe(60);
  expect(clientsIn(lab)[0].status).toBe("playing");
});

test("a game that throws stops the lab, which says why", () => {
  const step = (_state, _inputs, ctx) => {
    if (ctx.frame === 30) throw new Error("no such sprite");
  };
  const lab = openLab("rollback", { game: tallyGame({ step }) });
  watch(lab, 4);
  expect([lab.paused, notesIn(lab).at(-1)]).toEqual([true, expect.stringContaining("no such sprite")]);
});

test.each([
  ["a turn game", "rollback", { game: digitsGame() }],
  ["a game for three", "rollback", { game: tallyGame({ seats: { min: 3, max: 4 } }) }],
  ["an unknown preset", "nope", { game: tally }],
  ["a negative skipFrames", "rollback", { game: tally, skipFrames: -1 }],
])("%s is refused", (_name, preset, subject) => {
  expect(() => openLab(preset, subject)).toThrow(expect.objectContaining({ code: "bad_option" }));
});

test("mountLab says what it needs, when the element is not there", async () => {
  await expect(mountLab(null, { game: tally, view() {} })).rejects.toMatchObject({ code: "bad_option" });
});
