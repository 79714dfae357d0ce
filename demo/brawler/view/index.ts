import { createSmoother } from "rollroom";
import { Speaker } from "../../site/speaker.ts";
import type { Fighter, State } from "../rules/index.ts";
import { Backdrop } from "./backdrop.ts";
import { Camera } from "./camera.ts";
import { Cinematics } from "./cinematics.ts";
import type { BrawlerEffect } from "./effect.ts";
import { drawFighter, drawShot, drawWake } from "./fighter.ts";
import { drawHud, drawTag } from "./hud.ts";
import { at, prepare } from "./paint.ts";
import { Particles } from "./particles.ts";
import { soundFor } from "./sounds.ts";
import { drawStage } from "./stage.ts";

export { SEAT_COLOURS } from "./paint.ts";
export { drawPortrait } from "./portrait.ts";

export interface ViewOptions {
  /** The seat to tag "YOU". */
  you?: number;
  muted?: boolean;
  /** False leaves out the cards, the clock and the tags, for a fight that is only scenery. */
  hud?: boolean;
  /** By default, the visitor's own setting. */
  reducedMotion?: boolean;
  /** A clock in milliseconds, for a page that pauses or steps time. */
  now?(): number;
}

export interface View {
  /** Fits `client.run({ render })`. */
  render(state: State, frame?: { previous?: State; alpha?: number; rolledBack?: boolean }): void;
  /** These three fit the client's events of the same names. */
  effect(effect: BrawlerEffect): void;
  cancel(effect: BrawlerEffect): void;
  reset(): void;
  setMuted(muted: boolean): void;
  dispose(): void;
}

/** Longer than any tick's travel or any correction worth hiding, and shorter than a respawn. */
const TELEPORT = 260;
/** What the camera holds still on, when motion is reduced. */
const WHOLE_STAGE = [
  { x: -400, y: -300 },
  { x: 400, y: 30 },
];

/** Shows and sounds a match on a canvas. Give the canvas its width and height in CSS: its pixels follow. */
export function createView(canvas: HTMLCanvasElement, options: ViewOptions = {}): View {
  const { you, muted = false, hud = true, now = () => performance.now() } = options;
  const prefersCalm = matchMedia("(prefers-reduced-motion: reduce)");
  const isCalm = () => options.reducedMotion ?? prefersCalm.matches;
  const smoother = createSmoother({ snap: TELEPORT });
  const camera = new Camera();
  const backdrop = new Backdrop();
  const particles = new Particles();
  const cinematics = new Cinematics();
  const speaker = new Speaker(muted);
  let renderedAt = 0;

  function tagFor({ seat, name, away }: Fighter): string {
    return away ? `${name} is away` : seat === you ? "YOU" : name;
  }

  return {
    render(state, { previous = state, alpha = 1, rolledBack = false } = {}) {
      const size = { width: canvas.clientWidth, height: canvas.clientHeight };
      if (size.width === 0 || size.height === 0) return;
      const pen = prepare(canvas, size);
      const seconds = now() / 1000;
      const calm = isCalm();
      const scene = { state, size, camera, calm };
      const sceneryTime = calm ? 0 : seconds;

      smoother.begin({ alpha, rolledBack }, seconds * 1000);
      const cast = state.fighters
        .map((fighter) => ({ fighter, before: previous.fighters.find(({ seat }) => seat === fighter.seat) }))
        .filter(({ fighter }) => fighter.action !== "out")
        .map(({ fighter, before }) => ({ fighter, ...smoother.place(fighter.seat, before, fighter) }))
        .sort((a, b) => Number(a.fighter.action === "attack") - Number(b.fighter.action === "attack"));
      camera.follow(calm ? WHOLE_STAGE : cast, size, Math.max(seconds - renderedAt, 0));
      renderedAt = seconds;

      backdrop.draw(pen, state.stage, size, camera, sceneryTime);
      cinematics.drawBehind(pen, scene, seconds);
      pen.save();
      camera.aim(pen, size, seconds);
      drawStage(pen, state.stage, sceneryTime);
      for (const layer of [drawWake, drawFighter]) {
        for (const { fighter, x, y } of cast) at(pen, x, y, () => layer(pen, fighter, { alpha, seconds, calm }));
      }
      for (const shot of state.shots) {
        const before = previous.shots.find(({ id }) => id === shot.id);
        const { x, y } = smoother.place(`shot ${shot.seat} ${shot.id}`, before, shot);
        at(pen, x, y, () => drawShot(pen, shot, seconds));
      }
      particles.draw(pen, seconds);
      pen.restore();

      const lens = { ...size, zoom: camera.zoom };
      for (const spot of hud ? cast : []) {
        drawTag(pen, spot.fighter, tagFor(spot.fighter), camera.toScreen(spot, size), lens);
      }
      cinematics.drawInFront(pen, scene, seconds);
      if (hud) drawHud(pen, state, size);
    },

    effect(given) {
      // These wait for confirmation, so they are always late. They are worth seeing whole.
      const effect = given.type === "knockout" || given.type === "finish" ? { ...given, age: 0 } : given;
      particles.add(effect, now() / 1000);
      cinematics.add(effect, now() / 1000);
      speaker.play(effect, soundFor(effect), "x" in effect.data ? effect.data.x / 900 : 0);
      if (isCalm()) return;
      if (effect.type === "hit") camera.shake(Math.hypot(effect.data.vx, effect.data.vy) * 0.4);
      if (effect.type === "knockout") camera.shake(26);
    },

    cancel(effect) {
      particles.cancel(effect, now() / 1000);
      speaker.fade(effect.id);
    },

    reset() {
      smoother.reset();
      camera.reset();
      particles.clear();
      cinematics.clear();
      speaker.silence();
    },

    setMuted(value) {
      speaker.muted = value;
    },

    dispose: () => speaker.dispose(),
  };
}
