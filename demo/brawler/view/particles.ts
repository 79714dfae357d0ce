import type { BrawlerEffect } from "./effect.ts";
import { at, disc, easeOut, faded, GOLD, line, PAPER, type Pen, ring, SEAT_COLOURS, scatter, star } from "./paint.ts";

/** Paints a burst at the origin, `progress` of the way through its life. */
type Paint = (pen: Pen, progress: number) => void;

interface Burst {
  x: number;
  y: number;
  seconds: number;
  paint: Paint;
}

const CANCEL_FADE = 0.08;
const MOST_BURSTS = 64;
const DUST = "#f3dfe6";

/**
 * Sparks and dust. They live outside the state, so re-simulation neither repeats nor erases them. Each burst is a
 * function of its age, so one that is learnt of late simply starts part-way.
 */
export class Particles {
  readonly #bursts = new Map<number, Burst & { began: number; cancelled?: number }>();

  add(effect: BrawlerEffect, now: number): void {
    const burst = burstFor(effect);
    if (burst && this.#bursts.size < MOST_BURSTS) this.#bursts.set(effect.id, { ...burst, began: now - effect.age });
  }

  cancel({ id }: BrawlerEffect, now: number): void {
    const burst = this.#bursts.get(id);
    if (burst) burst.cancelled ??= now;
  }

  clear(): void {
    this.#bursts.clear();
  }

  draw(pen: Pen, now: number): void {
    for (const [id, { x, y, seconds, paint, began, cancelled = now }] of this.#bursts) {
      const progress = Math.max(now - began, 0) / seconds;
      const opacity = 1 - (now - cancelled) / CANCEL_FADE;
      if (progress >= 1 || opacity <= 0) this.#bursts.delete(id);
      else at(pen, x, y, () => faded(pen, opacity, () => paint(pen, progress)));
    }
  }
}

function burstFor(effect: BrawlerEffect): Burst | undefined {
  if (!("x" in effect.data)) return undefined;
  const { x, y, seat } = effect.data;
  const colour = SEAT_COLOURS[seat];
  const burst = (seconds: number, lift: number, ...layers: Paint[]): Burst => ({
    x,
    y: y - lift,
    seconds,
    paint(pen, progress) {
      for (const layer of layers) layer(pen, progress);
    },
  });

  switch (effect.type) {
    case "jump":
      return burst(0.3, 0, effect.data.inAir ? halo(44, PAPER, 0.3) : dust(30));
    case "land":
      return burst(0.35, 0, dust(effect.data.speed * 3.4));
    case "hit": {
      const { damage, vx, vy, by } = effect.data;
      const size = 26 + damage * 1.6 + Math.hypot(vx, vy);
      const spray = sparks(effect.id, size * 2.6, SEAT_COLOURS[by], Math.atan2(vy, vx), 2);
      return burst(0.26 + damage / 90, 0, halo(size * 1.4, PAPER), spray, flash(size * 0.7, effect.id));
    }
    case "blocked":
      return burst(0.25, 0, halo(46, "#bdf0ff"), sparks(effect.id, 60, "#bdf0ff"));
    case "shieldBreak":
      return burst(0.6, 44, halo(150, colour), sparks(effect.id, 190, PAPER), flash(70, 0));
    case "charged":
      return burst(0.3, 44, halo(110, GOLD));
    case "fizzle":
      return burst(0.25, 0, sparks(effect.id, 32, colour));
    case "respawn":
      return burst(0.6, 40, halo(110, colour), sparks(effect.id, 130, PAPER));
    default:
      return undefined;
  }
}

function halo(radius: number, colour: string, flatten = 1): Paint {
  return (pen, progress) => {
    pen.save();
    pen.scale(1, flatten);
    ring(pen, 0, 0, radius * easeOut(progress), 7 * (1 - progress) ** 2, colour);
    pen.restore();
  };
}

function dust(spread: number): Paint {
  return (pen, progress) => {
    for (const side of [-1, -0.55, 0.55, 1]) {
      const radius = (3 + spread / 7) * (1 - progress);
      disc(pen, side * (10 + spread * easeOut(progress)), -4 - (8 * progress) / Math.abs(side), radius, DUST);
    }
  };
}

function sparks(seed: number, reach: number, colour: string, toward = 0, fan = 2 * Math.PI): Paint {
  return (pen, progress) => {
    for (let n = 0; n < 10; n++) {
      const far = reach * (0.5 + 0.5 * scatter(seed + n)) * easeOut(progress + 0.1);
      const streak = () =>
        line(pen, [far * (0.5 + progress / 2), 0, far, 0], 5 * (1 - progress), n % 3 ? colour : GOLD);
      at(pen, 0, 0, streak, toward + fan * ((n + scatter(seed - n)) / 10 - 0.5));
    }
  };
}

function flash(radius: number, angle: number): Paint {
  return (pen, progress) => {
    const bang = () => {
      star(pen, radius, GOLD, 7, 0.42);
      star(pen, radius * 0.7, "#ffffff", 7, 0.42);
    };
    if (progress < 0.3) at(pen, 0, 0, bang, angle, 1 - (progress / 0.3) ** 2);
  };
}
