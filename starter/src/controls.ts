import { bindControls, keyboard, touch } from "rollroom";
import { game } from "./game.ts";

/** The touch controls cover `parent`, or else the whole page. */
export const createControls = (parent?: HTMLElement) =>
  bindControls(
    game,
    keyboard({
      x: { minus: ["ArrowLeft", "KeyA"], plus: ["ArrowRight", "KeyD"] },
      y: { minus: ["ArrowUp", "KeyW"], plus: ["ArrowDown", "KeyS"] },
      dash: "Space",
    }),
    touch({ x: { minus: "left", plus: "right" }, y: { minus: "up", plus: "down" }, dash: "Dash" }, { parent }),
  );
