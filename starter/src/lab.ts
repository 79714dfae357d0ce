import { mountLab } from "rollroom/devtools";
import { createControls } from "./controls.ts";
import { createView } from "./draw.ts";
import { game } from "./game.ts";

await mountLab(document.body, {
  game,
  view: createView,
  controls: createControls,
  corrupt(state) {
    state.star.x = -state.star.x || 40;
  },
});
