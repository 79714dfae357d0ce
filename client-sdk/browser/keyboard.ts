import { type Bindings, type Device, namesIn } from "./controls.ts";
import { onFocusLost, Switches } from "./switches.ts";

/** Binds keys by `KeyboardEvent.code`, which names a place on the keyboard whatever its layout. */
export function keyboard<Input>(bindings: Bindings<NoInfer<Input>>): Device<Input> {
  const codes = namesIn(bindings);
  const keys = new Switches();
  const listeners = new AbortController();
  const { signal } = listeners;
  /** Whether the focus was last moved by a click, and not by Tab. */
  let clicked = false;

  const binds = (modifier: string) => codes.some((code) => code.startsWith(modifier));
  const isShortcut = ({ metaKey, ctrlKey, altKey }: KeyboardEvent) =>
    metaKey || (ctrlKey && !binds("Control")) || (altKey && !binds("Alt"));

  function press(event: KeyboardEvent): void {
    if (event.code === "Tab") clicked = false;
    if (!codes.includes(event.code) || isShortcut(event) || isForField(event, clicked)) return;
    event.preventDefault();
    keys.press(event.code);
  }

  function release({ code }: KeyboardEvent): void {
    // macOS sends no keyup for keys that are let go while Command is down.
    if (code.startsWith("Meta")) keys.releaseAll();
    else keys.release(code);
  }

  function notePointer(): void {
    clicked = true;
  }

  window.addEventListener("keydown", press, { signal });
  window.addEventListener("pointerdown", notePointer, { signal, capture: true });
  // In the capture phase, so that no handler on the page can swallow a release.
  window.addEventListener("keyup", release, { signal, capture: true });
  window.addEventListener("contextmenu", () => keys.releaseAll(), { signal });
  onFocusLost(() => keys.releaseAll(), signal);

  return {
    bindings,
    poll: () => keys.poll(),
    dispose() {
      listeners.abort();
      keys.releaseAll();
    },
  };
}

/**
 * Whether a key belongs to the field that has the focus. A slider or a menu keeps the focus after a click, when the
 * player has long gone back to the game, so it takes keys only from someone who reached it by keyboard.
 */
function isForField(event: Event, clicked: boolean): boolean {
  const [target] = event.composedPath();
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("select, input[type=range]")) return !clicked;
  // Only a field that can be typed into is read-write.
  return target.matches(":read-write");
}
