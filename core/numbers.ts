/** The longest that a timer can be set for. */
export const MAX_TIMER_MS = 2 ** 31 - 1;

export function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}

/** 0, 1, ... up to but without `length`. */
export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}
