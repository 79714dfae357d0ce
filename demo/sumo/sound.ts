import type { Client } from "rollroom";
import * as v from "valibot";
import { button } from "../site/dom.ts";
import { Speaker } from "../site/speaker.ts";
import { stored } from "../site/storage.ts";
import { chime, type Tone } from "../site/synth.ts";
import type { Sumo } from "./rules.ts";

/** Of thirty-two, a player hears only the bumps that are this near. */
const EARSHOT = 14;

const drum = (at: number): Tone => ["sine", 150, 45, 0.35, 0.9, at];

// biome-ignore format: a row for each sound
const SOUNDS = {
  count: [drum(0)],
  go: [["sine", 196, 190, 1.4, 0.5], ["triangle", 523, 515, 1.1, 0.25], ["noise", 4000, 900, 0.3, 0.3]],
  shove: [["noise", 900, 4500, 0.18, 0.35]],
  bump: [["sine", 210, 60, 0.18, 0.7], ["noise", 2500, 400, 0.08, 0.35]],
  warning: [["noise", 260, 90, 1.6, 0.7]],
  fell: [["sine", 700, 200, 0.3, 0.08]],
  youFell: [["triangle", 700, 70, 0.9, 0.5]],
  scored: [chime(988), chime(1319, 0.08)],
  round: [drum(0), drum(0.15), chime(587, 0.3), chime(880, 0.42, 0.7)],
  finish: [drum(0), drum(0.12), drum(0.24), chime(587, 0.4), chime(784, 0.52), chime(880, 0.64), chime(1175, 0.76, 1.2)],
} satisfies Record<string, Tone[]>;

const isOn = stored("localStorage", "sumo sound", v.boolean(), true);

/** Plays the match's sounds. Call `update` with each state that is drawn, and put `element` on the page. */
export function createSound(client: Client<Sumo>) {
  const speaker = new Speaker(!isOn.get());
  const element = button("Sound", flip, "small");
  element.ariaPressed = `${isOn.get()}`;
  function flip(): void {
    speaker.muted = !speaker.muted;
    isOn.set(!speaker.muted);
    element.ariaPressed = `${!speaker.muted}`;
    // Space is for shoving, and must not press this button again.
    element.blur();
  }

  // An effect's id is never below zero.
  let cues = 0;
  const cue = (sound: Tone[]) => speaker.play({ id: --cues, age: 0 }, sound);

  client.on("effect", (effect) => {
    if (effect.type === "fell") {
      const { seat, by } = effect.data;
      speaker.play(effect, SOUNDS[seat === client.seat ? "youFell" : by === client.seat ? "scored" : "fell"]);
      return;
    }
    const me = client.state?.wrestlers[client.seat];
    const { x, y } = me?.fallen === 0 ? me : { x: 0, y: 0 };
    const dx = effect.data.x - x;
    if (Math.hypot(dx, effect.data.y - y) < EARSHOT) speaker.play(effect, SOUNDS.bump, dx / EARSHOT);
  });
  client.on("cancel", ({ id }) => speaker.fade(id));
  client.on("reset", () => speaker.silence());
  client.on("end", () => cue(SOUNDS.finish));

  let before = { count: 0, isWarning: false, isShoving: false, isWon: false };
  function update({ countdown, cheer, floor, wrestlers }: Sumo["state"]): void {
    const isShoving = wrestlers[client.seat]?.fallen === 0 && wrestlers[client.seat].isShoving && cheer === 0;
    const now = { count: Math.ceil(countdown / 60), isWarning: floor.isWarning, isShoving, isWon: cheer > 0 };
    if (now.count !== before.count) cue(now.count > 0 ? SOUNDS.count : SOUNDS.go);
    if (now.isWarning && !before.isWarning) cue(SOUNDS.warning);
    if (now.isShoving && !before.isShoving) cue(SOUNDS.shove);
    if (now.isWon && !before.isWon) cue(SOUNDS.round);
    before = now;
  }

  return { element, update };
}
