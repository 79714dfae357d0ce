import { problem } from "../site/notice.ts";
import { createSlot, type Screen } from "../site/slot.ts";

export const show = createSlot(document.querySelector("main") as HTMLElement);

type Place = { play: "now" | "bot" | "couch" | "quick" | "host" } | { room: string; watch?: "" } | { replay: string };

export function addressOf(place?: Place): string {
  return place ? `?${new URLSearchParams(place)}` : location.pathname;
}

/** Without a place, it goes to the landing page. */
export function go(place?: Place): void {
  history.pushState(null, "", addressOf(place));
  window.dispatchEvent(new PopStateEvent("popstate"));
  window.scrollTo(0, 0);
}

/** Shows the screen that `next` gives, or why it could not, unless the visitor has moved on by then. */
export async function showWhenReady(signal: AbortSignal, next: Promise<Screen>): Promise<void> {
  const screen = await next.catch((error) => () => problem(error));
  if (!signal.aborted) show(screen);
}
