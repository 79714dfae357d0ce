import { subject } from "../../demo/lab/subject.ts";
import { Lab } from "../../devtools/lab/lab.ts";

export const openLab = (preset, given = subject) => new Lab(given, { preset, verifyEvery: 30 });
export const clientsIn = (lab) => lab.experiment.sides.map(({ player }) => player.client);
export const notesIn = (lab) => lab.experiment.notes.map(({ text }) => text);

/** Runs for a while, and gives what the graphs then gained: `reading(name, side)` is one line's values. */
export function watch(lab, seconds) {
  const { experiment } = lab;
  const from = experiment.simulation.now;
  for (let tick = 0; tick < seconds * 20; tick++) lab.tick(50);
  const samples = experiment.samples.filter(({ at }) => at > from);
  return (name, side) => samples.map((sample) => sample[name][side]);
}
