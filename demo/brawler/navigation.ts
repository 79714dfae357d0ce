import { ignoreDoubleTaps } from "rollroom/ui";
import { problem } from "../site/notice.ts";
import { createSlot, onAbort, type Screen } from "../site/slot.ts";

const main = document.querySelector("main") as HTMLElement;
export const show = createSlot(main);

let stopIgnoring = ignoreDoubleTaps(main);

/** Until `signal` aborts, both halves of a double tap count. */
export function allowDoubleTaps(signal: AbortSignal): void {
  stopIgnoring();
  onAbort(signal, () => (stopIgnoring = ignoreDoubleTaps(main)));
}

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

/** It loads nothing, so it works when the server does not. */
export const playOffline = (): void => go({ play: "bot" });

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
  const screen = await next.catch((error) => () => problem(error, playOffline));
  if (!signal.aborted) show(screen);
}
