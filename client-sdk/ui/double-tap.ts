const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PIXELS = 32;

/**
 * After a tap on `element`, the second half of a double tap does nothing, even if it lands on something else that has
 * appeared there. Returns a function that stops it.
 */
export function ignoreDoubleTaps(element: Element): () => void {
  let first: MouseEvent | undefined;
  function guard(click: MouseEvent): void {
    if (first && isSecondHalf(first, click)) {
      click.preventDefault();
      click.stopImmediatePropagation();
    } else first = click.detail > 0 && click.composedPath().includes(element) ? click : undefined;
  }
  addEventListener("click", guard, true);
  return () => removeEventListener("click", guard, true);
}

/** A browser counts a mouse's clicks, but not always a finger's. A key's click has no count, and is always meant. */
function isSecondHalf(first: MouseEvent, click: MouseEvent): boolean {
  if (click.detail !== 1) return click.detail > 1 && click.timeStamp - first.timeStamp < 2 * DOUBLE_TAP_MS;
  const isNear = Math.hypot(click.x - first.x, click.y - first.y) < DOUBLE_TAP_PIXELS;
  return isNear && click.timeStamp - first.timeStamp < DOUBLE_TAP_MS && matchMedia("(pointer: coarse)").matches;
}
