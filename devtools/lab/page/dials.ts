import type { Lab } from "../lab.ts";
import { PRESETS } from "../presets.ts";
import type { Settings } from "../settings.ts";
import { h, type Part, setText } from "./dom.ts";

type NameOf<Value> = { [Name in keyof Settings]: Settings[Name] extends Value ? Name : never }[keyof Settings];

/** Every setting, and the things that can be done to a match. `seat` is for taking over from A's bot. */
export function dials(lab: Lab, seat: HTMLElement[]): Part {
  const updates: ((settings: Settings) => void)[] = [];

  function slider(name: NameOf<number>, label: string, unit: string, [min, max, step]: number[]): HTMLElement {
    const input = h("input", { type: "range", min: `${min}`, max: `${max}`, step: `${step}`, ariaLabel: label });
    const reading = h("b");
    input.oninput = () => lab.change({ [name]: input.valueAsNumber });
    // A slider with the focus would take the game's arrow keys.
    input.onpointerup = () => lab.pilot && input.blur();
    updates.push((settings) => {
      if (input.valueAsNumber !== settings[name]) input.valueAsNumber = settings[name];
      setText(reading, `${settings[name]}${settings[name] === 1 ? unit.replace("frames", "frame") : unit}`);
    });
    return h("label", { className: "slider" }, label, reading, input);
  }

  function toggle(name: NameOf<boolean>, label: string, title: string, needsRollback = false): HTMLElement {
    const input = h("input", { type: "checkbox", role: "switch" });
    input.onchange = () => lab.change({ [name]: input.checked });
    updates.push((settings) => {
      input.disabled = needsRollback && !settings.rollback;
      input.checked = settings[name] && !input.disabled;
    });
    return h("label", { className: "toggle", title }, label, input);
  }

  function mode(label: string, rollback: boolean): HTMLElement {
    const button = h("button", { onclick: () => lab.change({ rollback }) }, label);
    updates.push((settings) => (button.ariaPressed = String(settings.rollback === rollback)));
    return button;
  }

  const group = (title: string, ...children: HTMLElement[]) =>
    h("div", { className: "card group", role: "group", ariaLabel: title }, h("h3", {}, title), ...children);

  const element = h(
    "aside",
    { className: "dials" },
    group(
      "Netcode",
      h("div", { className: "pair" }, mode("Lockstep", false), mode("Rollback", true)),
      slider("delay", "Input delay", " frames", [0, 15, 1]),
      toggle("pacing", "Pacing", "The room tells the client that is ahead to slow down."),
      toggle("extraSockets", "Extra sockets", "A client that sees stalls adds sockets. Try it with packet loss."),
      toggle("hybrid", "Hybrid prediction", "Learns a player's habits, and uses them while that guesses better.", true),
      toggle("direct", "Direct path", "Inputs also go from player to player.", true),
    ),
    group(
      "Network",
      slider("ping", "Ping between players", " ms", [0, 400, 10]),
      slider("jitter", "Jitter", " ms", [0, 60, 2]),
      slider("lossPercent", "Packet loss", "%", [0, 10, 0.5]),
      slider("headStart", "A's head start", " frames", [0, 12, 1]),
      slider("driftPercent", "A's clock drift", "%", [-2, 2, 0.25]),
    ),
    group(
      "Meddle",
      ...seat,
      h(
        "div",
        { className: "pair" },
        h("button", { onclick: () => lab.experiment.sleep() }, "Hide B's tab"),
        h("button", { onclick: () => lab.experiment.corrupt() }, "Desync B"),
      ),
    ),
  );
  return {
    element,
    update() {
      for (const update of updates) update(lab.experiment.settings);
    },
  };
}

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
