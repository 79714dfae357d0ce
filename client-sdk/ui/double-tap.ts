const DOUBLE_TAP_MS = 400;
const DOUBLE_TAP_PIXELS = 32;

/**
 * After a tap on `element`, the second half of a double tap does nothing, even if it lands on something else that has
 * appeared there. Returns a function that stops it.
 */
export function ignoreDoubleTaps(element: Element): () => void {
  const listening = new AbortController();
  const options = { capture: true, signal: listening.signal };
  let first: MouseEvent | undefined;
  let isFinger = false;
  function guard(click: MouseEvent): void {
    if (first && isSecondHalf(first, click, isFinger)) {
      click.preventDefault();
      click.stopImmediatePropagation();
    } else first = click.detail > 0 && click.composedPath().includes(element) ? click : undefined;
  }
  addEventListener("pointerdown", ({ pointerType }) => (isFinger = pointerType !== "mouse"), options);
  addEventListener("click", guard, options);
  return () => listening.abort();
}

/** A browser counts a mouse's clicks, but not always a finger's. A key's click has no count, and is always meant. */
function isSecondHalf(first: MouseEvent, click: MouseEvent, isFinger: boolean): boolean {
  const ms = click.timeStamp - first.timeStamp;
  if (click.detail !== 1) return click.detail > 1 && ms < 2 * DOUBLE_TAP_MS;
  return isFinger && ms < DOUBLE_TAP_MS && Math.hypot(click.x - first.x, click.y - first.y) < DOUBLE_TAP_PIXELS;
}
