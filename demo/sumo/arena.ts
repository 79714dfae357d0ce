import { bindControls, type Client, gamepad, keyboard, touch } from "rollroom";
import { h } from "../site/dom.ts";
import { confetti } from "./confetti.ts";
import { createHud } from "./hud.ts";
import { type Sumo, sumo } from "./rules.ts";
import { createSound } from "./sound.ts";
import { createView } from "./view.ts";

/** Plays a client's match inside `parent`. */
export function showArena(parent: HTMLElement, client: Client<Sumo>): void {
  const canvas = h("canvas", { role: "img", "aria-label": "The floor" });
  const hud = createHud(client);
  const sound = createSound(client);
  const arena = h("div", "arena", canvas, confetti(), hud.element, sound.element);
  parent.prepend(arena);
  const draw = createView(canvas, client);
  const controls = bindControls(
    sumo,
    keyboard({
      x: { minus: ["ArrowLeft", "KeyA"], plus: ["ArrowRight", "KeyD"] },
      y: { minus: ["ArrowUp", "KeyW"], plus: ["ArrowDown", "KeyS"] },
      shove: "Space",
    }),
    gamepad({
      x: { minus: "LeftStickLeft", plus: "LeftStickRight" },
      y: { minus: "LeftStickUp", plus: "LeftStickDown" },
      shove: "A",
    }),
    touch({ x: { minus: "left", plus: "right" }, y: { minus: "up", plus: "down" }, shove: "Shove" }, { parent: arena }),
  );
  client.run({
    input: controls.read,
    render(state, frame) {
      draw(state, frame);
      hud.update(state);
      sound.update(state);
    },
  });
}
