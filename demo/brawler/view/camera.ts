import { lerp } from "rollroom";
import { clamp, type Pen, type Size } from "./paint.ts";

interface Point {
  x: number;
  y: number;
}

const MARGIN = { side: 170, above: 230, below: 150 };
/** The camera follows a fighter no further than this, so that the stage stays readable. */
const REACH = { side: 680, above: -520, below: 230 };
const FOLLOW_RATE = 5;
const SHAKE_DECAY = 11;

/** Keeps every fighter in view. It lives outside the state, so rollbacks pass it by. */
export class Camera {
  x = 0;
  y = 0;
  zoom = 1;
  #size: Size | undefined;
  #shake = 0;

  follow(points: Point[], size: Size, elapsed: number): void {
    const xs = points.map(({ x }) => clamp(x, -REACH.side, REACH.side));
    const ys = points.map(({ y }) => clamp(y, REACH.above, REACH.below));
    const left = Math.min(-60, ...xs) - MARGIN.side;
    const right = Math.max(60, ...xs) + MARGIN.side;
    const top = Math.min(-110, ...ys) - MARGIN.above;
    const bottom = Math.max(0, ...ys) + MARGIN.below;
    const narrowest = size.width > size.height ? 980 : 560;
    const zoom = Math.min(size.width / Math.max(right - left, narrowest), size.height / (bottom - top));

    const resized = size.width !== this.#size?.width || size.height !== this.#size.height;
    const pull = resized ? 1 : 1 - Math.exp(-FOLLOW_RATE * elapsed);
    this.x = lerp(this.x, (left + right) / 2, pull);
    this.y = lerp(this.y, (top + bottom) / 2, pull);
    // Slower in than out: nobody is lost from view, and the picture does not pump.
    this.zoom = lerp(this.zoom, zoom, resized || zoom < this.zoom ? pull : pull / 3);
    this.#size = size;
    this.#shake *= Math.exp(-SHAKE_DECAY * elapsed);
  }

  shake(pixels: number): void {
    this.#shake = Math.max(this.#shake, pixels);
  }

  /** The next `follow` cuts to its subject instead of gliding. */
  reset(): void {
    this.#size = undefined;
    this.#shake = 0;
  }

  /** Makes the pen draw in the stage's coordinates. */
  aim(pen: Pen, size: Size, seconds: number): void {
    const { x, y } = this.toScreen({ x: 0, y: 0 }, size);
    pen.translate(x, y);
    pen.scale(this.zoom, this.zoom);
    pen.translate(this.#shake * Math.sin(seconds * 91), this.#shake * Math.cos(seconds * 73));
  }

  toScreen({ x, y }: Point, { width, height }: Size): Point {
    return { x: width / 2 + (x - this.x) * this.zoom, y: height / 2 + (y - this.y) * this.zoom };
  }
}
