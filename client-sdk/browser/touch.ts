import { type Bindings, type Device, namesIn } from "./controls.ts";
import { addElement } from "./element.ts";
import { onFocusLost, Switches } from "./switches.ts";
import { addButton, addStick, STICK_SIDES } from "./touch-widgets.ts";

export interface TouchOptions {
  /** A positioned element for the controls to cover. By default they cover the viewport. */
  parent?: HTMLElement;
  /** By default they appear on a device that is used by touch, or at the first touch. */
  alwaysShow?: boolean;
}

const LAYER = `inset:0;z-index:10;pointer-events:none;touch-action:none;user-select:none;-webkit-user-select:none;
  -webkit-touch-callout:none;-webkit-tap-highlight-color:transparent;color:#fff;font:700 12px system-ui,sans-serif`;

/**
 * Puts a stick and buttons on the screen. The names "left", "right", "up" and "down" are the stick. Any other name
 * makes a button with that label, the first nearest to the right thumb.
 */
export function touch<Input>(bindings: Bindings<NoInfer<Input>>, options: TouchOptions = {}): Device<Input> {
  const { parent, alwaysShow = false } = options;
  const listeners = new AbortController();
  const { signal } = listeners;
  const layer = addElement(parent ?? document.body, "div", `position:${parent ? "absolute" : "fixed"};${LAYER}`);
  layer.className = "rollroom-touch";
  layer.hidden = !alwaysShow && !matchMedia("(pointer: coarse)").matches;
  layer.addEventListener("contextmenu", (event) => event.preventDefault());
  window.addEventListener("pointerdown", ({ pointerType }) => (layer.hidden &&= pointerType !== "touch"), { signal });

  const names = namesIn(bindings);
  const labels = names.filter((name) => !STICK_SIDES.includes(name));
  const switches = new Switches();
  const stick = labels.length < names.length ? addStick(layer) : undefined;
  const buttons = labels.map((label, index) => addButton(layer, label, index, switches));

  function releaseAll(): void {
    for (const widget of [stick, ...buttons]) widget?.release();
    switches.releaseAll();
  }
  onFocusLost(releaseAll, signal);

  return {
    bindings,
    poll() {
      const pressed = switches.poll();
      return (name) => stick?.level(name) || pressed(name);
    },
    dispose() {
      listeners.abort();
      releaseAll();
      layer.remove();
    },
  };
}
