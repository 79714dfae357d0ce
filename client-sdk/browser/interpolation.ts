const TURN = 2 * Math.PI;

/** The value `alpha` of the way from last tick's to this tick's. */
export function lerp(from: number, to: number, alpha: number): number {
  return from + (to - from) * alpha;
}

/** The same for radians, the short way round. */
export function lerpAngle(from: number, to: number, alpha: number): number {
  const turn = to - from;
  return from + (turn - TURN * Math.round(turn / TURN)) * alpha;
}
