import { problem } from "../site/notice.ts";
import { createSlot, onAbort, type Screen } from "../site/slot.ts";

export const show = createSlot(document.querySelector("main") as HTMLElement);

type Place =
  | { play: "now" | "bot" | "couch" | "quick" | "host" }
  | { room: string; watch?: "" }
  | { replay: string; match?: string };

export function addressOf(place?: Place): string {
  return place ? `?${new URLSearchParams(place)}` : location.pathname;
}

let route = () => {};
let holdsBack: (() => boolean) | undefined;

/** Calls `listener` whenever the address has changed. */
export function onNavigate(listener: () => void): void {
  route = listener;
  window.addEventListener("popstate", () => holdsBack?.() || route());
}

/** Without a place, it goes to the landing page. `state` is kept with that step of the history. */
export function go(place?: Place, state?: unknown): void {
  history.pushState(state, "", addressOf(place));
  route();
  window.scrollTo(0, 0);
}

/** Until `signal` aborts, the browser's Back stays on this screen whenever `objects` returns true. */
export function guardBack(objects: () => boolean, signal: AbortSignal): void {
  const here = location.href;
  holdsBack = () => {
    if (!objects()) return false;
    history.pushState(null, "", here);
    return true;
  };
  onAbort(signal, () => (holdsBack = undefined));
}

/** Shows the screen that `next` gives, or why it could not, unless the visitor has moved on by then. */
export async function showWhenReady(signal: AbortSignal, next: Promise<Screen>): Promise<void> {
  const screen = await next.catch((error) => () => problem(error));
  if (!signal.aborted) show(screen);
}
