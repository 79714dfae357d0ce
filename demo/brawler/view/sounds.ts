import { chime, type Tone } from "../../site/synth.ts";
import type { BrawlerEffect } from "./effect.ts";

// biome-ignore format: a row for each sound
const SOUNDS = {
  count: [chime(440)],
  fight: [chime(880, 0, 0.7), chime(587, 0, 0.7), ["sine", 130, 55, 0.5, 0.7]],
  jump: [["triangle", 240, 560, 0.14, 0.18]],
  land: [["noise", 600, 150, 0.1, 0.3]],
  swing: [["noise", 1200, 6000, 0.15, 0.25]],
  heavySwing: [["noise", 2600, 300, 0.3, 0.5]],
  shoot: [["square", 980, 260, 0.2, 0.2]],
  charged: [chime(1175), chime(1760, 0.06)],
  dodge: [["noise", 500, 3500, 0.22, 0.2], ["sine", 500, 900, 0.16, 0.08]],
  hit: [["noise", 6000, 700, 0.2, 0.6], ["sine", 260, 70, 0.26, 0.7]],
  heavyHit: [["noise", 7000, 250, 0.45, 0.8], ["sine", 170, 38, 0.5, 0.9], ["square", 420, 70, 0.18, 0.35]],
  blocked: [["square", 1250, 1180, 0.14, 0.16], ["sine", 1870, 1850, 0.3, 0.2]],
  shieldBreak: [["noise", 9000, 2500, 0.6, 0.5], ["square", 1400, 180, 0.6, 0.25]],
  fizzle: [["noise", 2500, 500, 0.12, 0.12]],
  respawn: [chime(587), chime(784, 0.07), chime(1175, 0.14)],
  knockout: [["noise", 5000, 90, 1.3, 0.9], ["sine", 120, 28, 1.2, 1], ["square", 1500, 120, 0.6, 0.2]],
  finish: [chime(587, 0.8), chime(784, 0.92), chime(880, 1.04), chime(1175, 1.16, 1), chime(784, 1.16, 1)],
} satisfies Record<string, Tone[]>;

export const soundFor = (effect: BrawlerEffect): Tone[] => SOUNDS[nameFor(effect)];

function nameFor({ type, data }: BrawlerEffect): keyof typeof SOUNDS {
  if (type === "count") return data.count > 0 ? "count" : "fight";
  if (type === "hit") return data.damage >= 12 ? "heavyHit" : "hit";
  if (type !== "swing") return type;
  if (data.move === "shoot") return "shoot";
  return ["smash", "rise", "dive"].includes(data.move) ? "heavySwing" : "swing";
}
