/** Builds a piece of the page. Whatever it starts, it stops when `signal` aborts. */
export type Screen = (signal: AbortSignal) => HTMLElement;

/** Returns a function that shows one screen at a time in `element`, or none. Showing the same one again does nothing. */
export function createSlot(element: HTMLElement, parent?: AbortSignal): (screen: Screen | undefined) => void {
  let shown: Screen | undefined;
  let lifetime = new AbortController();
  if (parent) onAbort(parent, () => lifetime.abort());

  return (screen) => {
    if (screen === shown || parent?.aborted) return;
    shown = screen;
    lifetime.abort();
    lifetime = new AbortController();
    element.replaceChildren(...(screen ? [screen(lifetime.signal)] : []));
  };
}

export function onAbort(signal: AbortSignal, ...cleanUps: (() => void)[]): void {
  for (const cleanUp of cleanUps) signal.addEventListener("abort", () => cleanUp());
}

/** Calls `listener` with a client's snapshot now, and whenever it changes. */
export function watch<Snapshot>(
  client: { subscribe(listener: () => void): () => void; getSnapshot(): Snapshot },
  signal: AbortSignal,
  listener: (snapshot: Snapshot) => void,
): void {
  const update = () => signal.aborted || listener(client.getSnapshot());
  onAbort(signal, client.subscribe(update));
  update();
}
