export function clamp(value: number, min: number, max: number): number {
  return Math.min(max, Math.max(min, value));
}

/** 0, 1, ... up to but without `length`. */
export function range(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}
