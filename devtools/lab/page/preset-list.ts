import type { Lab } from "../lab.ts";
import { PRESETS } from "../presets.ts";
import { h, type Part, setText } from "./dom.ts";

export function presetList(lab: Lab): Part {
  const buttons = PRESETS.map(({ id, title }, index) =>
    h("button", { onclick: () => lab.choose(id) }, h("b", { ariaHidden: "true" }, `${index + 1}`), title),
  );
  const story = h("p", { className: "story" });
  return {
    element: h("section", { className: "intro" }, h("div", { className: "presets" }, ...buttons), story),
    update() {
      for (const [index, button] of buttons.entries())
        button.ariaPressed = String(!lab.altered && PRESETS[index] === lab.preset);
      setText(
        story,
        lab.altered
          ? `Your own settings, starting from “${lab.preset.title}”. Choose a preset to go back to its story.`
          : lab.preset.story,
      );
    },
  };
}
