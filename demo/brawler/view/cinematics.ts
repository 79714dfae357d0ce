import type { Effects, State } from "../rules/index.ts";
import { drawBody } from "./body.ts";
import type { Camera } from "./camera.ts";
import type { BrawlerEffect } from "./effect.ts";
import {
  at,
  clamp,
  easeOut,
  faded,
  GOLD,
  INK,
  label,
  PAPER,
  type Pen,
  ring,
  SEAT_COLOURS,
  type Size,
  scatter,
  shape,
} from "./paint.ts";
import { STANCE } from "./poses.ts";

export interface Scene {
  state: State;
  size: Size;
  camera: Camera;
  calm: boolean;
}

const COUNT_SECONDS = 0.62;
const KNOCKOUT_SECONDS = 1;
/** The winner is announced when the last knockout has played. */
const FINISH_WAIT = 0.8;
const VERDICTS = { knockout: "K.O.", time: "TIME!", forfeit: "FORFEIT" };
const TRIUMPH = { ...STANCE, arm: -0.6, weapon: -1.25, lean: -0.1, frontX: 16, backX: -16 };

/** What fills the screen: the countdown, knockouts and the winner. */
export class Cinematics {
  #playing: { effect: BrawlerEffect; began: number }[] = [];

  add(effect: BrawlerEffect, now: number): void {
    if (effect.type !== "count" && effect.type !== "knockout" && effect.type !== "finish") return;
    this.#playing = this.#playing.filter((other) => other.effect.type === "finish" || now - other.began < 2);
    this.#playing.push({ effect, began: now - effect.age });
  }

  clear(): void {
    this.#playing = [];
  }

  /** Behind the stage, because others may still be fighting and must be able to see. */
  drawBehind(pen: Pen, scene: Scene, now: number): void {
    for (const { effect, began } of this.#playing) {
      if (effect.type === "knockout") drawKnockout(pen, effect.data, (now - began) / KNOCKOUT_SECONDS, scene);
    }
  }

  drawInFront(pen: Pen, scene: Scene, now: number): void {
    for (const { effect, began } of this.#playing) {
      const age = now - began;
      if (effect.type === "count") drawCount(pen, effect.data.count, age / COUNT_SECONDS, scene);
      if (effect.type === "finish") drawFinish(pen, effect.data, age, scene);
    }
  }
}

function drawCount(pen: Pen, count: number, progress: number, scene: Scene): void {
  shout(pen, count > 0 ? String(count) : "FIGHT!", count > 0 ? PAPER : GOLD, progress, scene);
}

function shout(pen: Pen, text: string, colour: string, progress: number, { size, calm }: Scene): void {
  if (progress >= 1) return;
  const letters = { size: Math.min(size.width, size.height) * 0.22, colour, maxWidth: size.width * 0.9 };
  const write = () => faded(pen, (1 - progress) * 5, () => label(pen, text, 0, 0, letters));
  at(pen, size.width / 2, size.height * 0.36, write, -0.06, calm ? 1 : 1.7 - 0.7 * easeOut(progress * 5));
}

/** A column of light from where the fighter left the screen. */
function drawKnockout(pen: Pen, knockout: Effects["knockout"], progress: number, scene: Scene): void {
  if (progress >= 1) return;
  const { size, camera, calm } = scene;
  const colour = SEAT_COLOURS[knockout.seat];
  const exit = camera.toScreen(knockout, size);
  const [x, y] = [clamp(exit.x, 0, size.width), clamp(exit.y, 0, size.height)];
  const length = Math.max(size.width, size.height) * 0.8;
  const beams = () => {
    for (let n = -4; n <= 4; n++) {
      const reach = length * (1 - Math.abs(n) * 0.12 - 0.2 * scatter(n)) * easeOut(progress * 5);
      const beam = () => {
        pen.scale(reach / 10, (length / 22) * (1 - progress) ** 1.5);
        shape(pen, "M-1 0L2-1L10 0L2 1Z", n % 2 ? GOLD : colour, false);
        shape(pen, "M-1 0L1.5-.4L7 0L1.5 .4Z", "#ffffff", false);
      };
      at(pen, 0, 0, beam, n * 0.13);
    }
    ring(pen, 0, 0, length * easeOut(progress), 16 * (1 - progress) ** 3, PAPER);
  };

  if (calm) faded(pen, 1 - progress, () => ring(pen, x, y, length / 8, 12, colour));
  else {
    pen.fillStyle = INK;
    faded(pen, 0.8 * (1 - progress), () => pen.fillRect(0, 0, size.width, size.height));
    at(pen, x, y, beams, Math.atan2(size.height / 2 - y, size.width / 2 - x));
  }
}

function drawFinish(pen: Pen, { winner, reason }: Effects["finish"], age: number, scene: Scene): void {
  const { state, size, calm } = scene;
  shout(pen, VERDICTS[reason], GOLD, age / FINISH_WAIT, scene);
  const entrance = easeOut((age - FINISH_WAIT) * 4);
  if (entrance === 0) return;
  const champion = state.fighters.find(({ seat }) => seat === winner);
  const colour = champion ? SEAT_COLOURS[champion.seat] : PAPER;
  const scale = Math.min(size.width / 560, size.height / 520);
  const span = size.width / scale;

  const banner = () => {
    if (calm) pen.globalAlpha = entrance;
    else pen.translate((entrance - 1) * 1.5 * span, 0);
    pen.fillStyle = colour;
    pen.fillRect(-span, -72, 2 * span, 144);
    pen.fillStyle = INK;
    pen.fillRect(-span, -64, 2 * span, 128);
    if (!champion) return label(pen, "DRAW", 0, 4, { size: 76 });
    at(pen, -170, 62, () => drawBody(pen, champion.kind, TRIUMPH, { colour, hurt: false, flutter: 0 }), 0, 1.6);
    label(pen, champion.name, -70, -20, { size: 52, align: "left", maxWidth: 320 });
    label(pen, "WINS", -70, 32, { size: 38, colour, align: "left" });
  };
  at(pen, size.width / 2, size.height * 0.42, banner, -0.05, scale);
}
