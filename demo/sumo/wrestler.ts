export interface Input {
  x: number;
  y: number;
  shove: boolean;
}

export const REST_FRAMES = 75;
export const START_RADIUS = 5;
export const FALL_FRAMES = 30;
const SHOVE_FRAMES = 12;
const SHOVE_SPEED = 1.05;
const WALK = 0.04;
const GRIP = 0.93;
const BOUNCE = 1.4;
/** A fall counts for whoever touched the faller this recently. */
const BLAME_FRAMES = 120;

/** An ordinary class, with ordinary `Math`: the game lists it in `classes`, and sets `exactMath`. */
export class Wrestler {
  id = 0;
  // These start as numbers, so that the engine stores them as such and allocates nothing when they change.
  x = 0;
  y = 0;
  heading = 0;
  vx = 0;
  vy = 0;
  /** It grows with each rival that it pushes off. */
  radius = START_RADIUS;
  /** Frames until it can shove again. */
  rest = 0;
  /** Frames since it fell, or 0 while it stands. */
  fallen = 0;
  pusher: Wrestler | undefined = undefined;
  sincePushed = 0;

  /** It starts on one of two circles, facing the middle. */
  constructor(seat: number, place: number, places: number) {
    const angle = (2 * Math.PI * place) / places;
    const distance = place % 2 ? 60 : 38;
    this.id = seat;
    this.x = distance * Math.cos(angle);
    this.y = distance * Math.sin(angle);
    this.heading = angle + Math.PI;
  }

  get isShoving(): boolean {
    return this.rest > REST_FRAMES - SHOVE_FRAMES;
  }

  get mass(): number {
    return this.radius * this.radius * (this.isShoving ? 2 : 1);
  }

  /** How far it is from the middle. */
  get reach(): number {
    return Math.sqrt(this.x * this.x + this.y * this.y);
  }

  steer({ x, y, shove }: Input): void {
    const tilt = Math.max(1, Math.sqrt(x * x + y * y));
    if (x !== 0 || y !== 0) this.heading = Math.atan2(y, x);
    this.vx += (WALK * x) / tilt;
    this.vy += (WALK * y) / tilt;
    if (this.rest > 0) this.rest--;
    else if (shove) {
      this.rest = REST_FRAMES;
      this.vx += SHOVE_SPEED * Math.cos(this.heading);
      this.vy += SHOVE_SPEED * Math.sin(this.heading);
    }
  }

  move(): void {
    this.vx *= GRIP;
    this.vy *= GRIP;
    this.x += this.vx;
    this.y += this.vy;
    if (++this.sincePushed > BLAME_FRAMES) this.pusher = undefined;
    if (this.fallen > 0) this.fallen++;
  }

  /** Pushes the two apart if they overlap, and gives the speed at which they met. */
  collide(other: Wrestler): number {
    const dx = other.x - this.x;
    const dy = other.y - this.y;
    const span = this.radius + other.radius;
    if (dx * dx + dy * dy >= span * span) return 0;
    const distance = Math.sqrt(dx * dx + dy * dy);
    const [nx, ny] = distance > 0 ? [dx / distance, dy / distance] : [1, 0];
    const speed = Math.max(0, (this.vx - other.vx) * nx + (this.vy - other.vy) * ny);
    const share = other.mass / (this.mass + other.mass);
    this.recoil(other, -nx * share, -ny * share, span - distance, speed);
    other.recoil(this, nx * (1 - share), ny * (1 - share), span - distance, speed);
    return speed;
  }

  private recoil(from: Wrestler, x: number, y: number, overlap: number, speed: number): void {
    this.x += x * overlap;
    this.y += y * overlap;
    this.vx += x * speed * BOUNCE;
    this.vy += y * speed * BOUNCE;
    this.pusher = from;
    this.sincePushed = 0;
  }
}
