import type { Levels } from "./controls.ts";

/** Keys or buttons that report by events. Each press shows in a poll, however short it was. */
export class Switches {
  readonly #down = new Set<string>();
  readonly #unreported = new Set<string>();
  #reported = new Set<string>();

  press(name: string): void {
    if (!this.#down.has(name)) this.#unreported.add(name);
    this.#down.add(name);
  }

  release(name: string): void {
    this.#down.delete(name);
  }

  releaseAll(): void {
    this.#down.clear();
    this.#unreported.clear();
  }

  poll(): Levels {
    const report = new Set(this.#down);
    for (const name of this.#unreported) {
      // Pressed again since it was last seen down: show the gap first, or two presses would read as one.
      if (this.#reported.has(name)) report.delete(name);
      else {
        report.add(name);
        this.#unreported.delete(name);
      }
    }
    this.#reported = report;
    return (name) => (report.has(name) ? 1 : 0);
  }
}

/** A page that loses the focus is never told of the release of what was held. */
export function onFocusLost(listener: () => void, signal: AbortSignal): void {
  window.addEventListener("blur", listener, { signal });
  document.addEventListener("visibilitychange", () => document.hidden && listener(), { signal });
}

/** Nor is a page told of a release while the browser's menu is open. */
export function onMenuOpened(listener: () => void, signal: AbortSignal): void {
  // Whether it opens is known only when every listener has had its chance to prevent that.
  const check = (event: Event) => setTimeout(() => event.defaultPrevented || listener());
  window.addEventListener("contextmenu", check, { signal, capture: true });
}
