import { inset, type Side, STICK_HEIGHT } from "./touch-widgets.ts";

const BUTTON_PITCH = 64;
const BUTTONS_PER_ROW = 3;

/** What the touch devices on one element have put on the screen, so that none covers another's. */
export class TouchLayout {
  readonly #sticks: Side[] = [];
  readonly #buttons: HTMLElement[] = [];

  has(side: Side): boolean {
    return this.#sticks.includes(side);
  }

  /** Returns a function that takes them out again. */
  add(sticks: Side[], buttons: HTMLElement[]): () => void {
    this.#sticks.push(...sticks);
    this.#buttons.push(...buttons);
    this.#arrange();
    return () => {
      for (const side of sticks.splice(0)) this.#sticks.splice(this.#sticks.indexOf(side), 1);
      for (const button of buttons.splice(0)) this.#buttons.splice(this.#buttons.indexOf(button), 1);
      this.#arrange();
    };
  }

  /** Rows rise toward the right, along the sweep of a thumb. They are above the right stick, if there is one. */
  #arrange(): void {
    const floor = this.has("right") ? STICK_HEIGHT : 16;
    for (const [index, { style }] of this.#buttons.entries()) {
      const column = index % BUTTONS_PER_ROW;
      const row = Math.floor(index / BUTTONS_PER_ROW);
      style.right = inset("right", 12 + column * BUTTON_PITCH);
      style.bottom = inset("bottom", floor + 32 + row * BUTTON_PITCH - column * 16);
    }
  }
}

const layouts = /* @__PURE__ */ new WeakMap<HTMLElement, TouchLayout>();

export function layoutOf(parent: HTMLElement): TouchLayout {
  const layout = layouts.get(parent) ?? new TouchLayout();
  layouts.set(parent, layout);
  return layout;
}
