import { type Bindings, type Device, namesIn } from "./controls.ts";
import { onFocusLost, onMenuOpened, Switches } from "./switches.ts";

/** The codes of every keyboard in use. Players who share one see each other's modifiers on their own keys. */
const bound = /* @__PURE__ */ new Set<string[]>();

const isBound = (modifier: string) => [...bound].flat().some((code) => code.startsWith(modifier));

const isShortcut = ({ metaKey, ctrlKey, altKey }: KeyboardEvent) =>
  metaKey || (ctrlKey && !isBound("Control")) || (altKey && !isBound("Alt"));

/** Binds keys by `KeyboardEvent.code`, which names a place on the keyboard whatever its layout. */
export function keyboard<Input>(bindings: Bindings<NoInfer<Input>>): Device<Input> {
  const codes = namesIn(bindings);
  const keys = new Switches();
  const listeners = new AbortController();
  const { signal } = listeners;
  /** Whether the focus was last moved by Tab. */
  let tabbed = false;
  bound.add(codes);

  function press(event: KeyboardEvent): void {
    if (!codes.includes(event.code) || isShortcut(event) || isForField(event, tabbed)) return;
    event.preventDefault();
    keys.press(event.code);
  }

  function release({ code }: KeyboardEvent): void {
    // macOS sends no keyup for keys that are let go while Command is down.
    if (code.startsWith("Meta")) keys.releaseAll();
    else keys.release(code);
  }

  function noteFocus(event: Event): void {
    if (event.type === "pointerdown") tabbed = false;
    // A Tab that the game has bound moves nothing.
    else if ((event as KeyboardEvent).code === "Tab" && !isBound("Tab")) tabbed = true;
  }

  window.addEventListener("keydown", press, { signal });
  for (const type of ["keydown", "pointerdown"]) window.addEventListener(type, noteFocus, { signal, capture: true });
  // In the capture phase, so that no handler on the page can swallow a release.
  window.addEventListener("keyup", release, { signal, capture: true });
  onMenuOpened(() => keys.releaseAll(), signal);
  onFocusLost(() => keys.releaseAll(), signal);

  return {
    bindings,
    poll: () => keys.poll(),
    dispose() {
      listeners.abort();
      bound.delete(codes);
      keys.releaseAll();
    },
  };
}

/**
 * Whether a key belongs to the field that has the focus. A slider or a menu keeps the focus after a click, when the
 * player has long gone back to the game, so it takes keys only from someone who reached it by keyboard.
 */
function isForField(event: Event, tabbed: boolean): boolean {
  const [target] = event.composedPath();
  if (!(target instanceof HTMLElement)) return false;
  if (target.matches("select, input[type=range]")) return tabbed;
  // Only a field that can be typed into is read-write.
  return target.matches(":read-write");
}
