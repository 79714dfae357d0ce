import { type Bindings, type Device, namesIn } from "./controls.ts";
import { onFocusLost, Switches } from "./switches.ts";

/** Binds keys by `KeyboardEvent.code`, which names a place on the keyboard whatever its layout. */
export function keyboard<Input>(bindings: Bindings<NoInfer<Input>>): Device<Input> {
  const codes = namesIn(bindings);
  const keys = new Switches();
  const listeners = new AbortController();
  const { signal } = listeners;

  const binds = (modifier: string) => codes.some((code) => code.startsWith(modifier));
  const isShortcut = ({ metaKey, ctrlKey, altKey }: KeyboardEvent) =>
    metaKey || (ctrlKey && !binds("Control")) || (altKey && !binds("Alt"));

  function press(event: KeyboardEvent): void {
    if (!codes.includes(event.code) || isShortcut(event) || isTyping(event)) return;
    event.preventDefault();
    keys.press(event.code);
  }

  function release({ code }: KeyboardEvent): void {
    // macOS sends no keyup for keys that are let go while Command is down.
    if (code.startsWith("Meta")) keys.releaseAll();
    else keys.release(code);
  }

  window.addEventListener("keydown", press, { signal });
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

function isTyping(event: Event): boolean {
  const [target] = event.composedPath();
  if (target instanceof HTMLInputElement) return !/^(button|checkbox|radio|reset|submit)$/.test(target.type);
  return target instanceof HTMLElement && (target.isContentEditable || target.matches("textarea, select"));
}
