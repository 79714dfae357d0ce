import { type Bindings, bindControls, type Controls, gamepad, keyboard, type PadControl, touch } from "rollroom";
import { brawler, type Input } from "./rules/index.ts";

const WHOLE_KEYBOARD: Bindings<Input> = {
  x: { minus: ["KeyA", "ArrowLeft"], plus: ["KeyD", "ArrowRight"] },
  y: { minus: ["KeyW", "ArrowUp"], plus: ["KeyS", "ArrowDown"] },
  jump: ["Space", "KeyW", "ArrowUp"],
  light: ["KeyJ", "KeyZ"],
  heavy: ["KeyK", "KeyX"],
  shoot: ["KeyL", "KeyC"],
  block: ["KeyI", "KeyV"],
  dodge: ["ShiftLeft", "ShiftRight"],
};

const KEYBOARD_HALVES: Bindings<Input>[] = [
  {
    x: { minus: "KeyA", plus: "KeyD" },
    y: { minus: "KeyW", plus: "KeyS" },
    jump: "KeyW",
    light: "KeyF",
    heavy: "KeyG",
    shoot: "KeyH",
    block: "KeyR",
    dodge: "KeyT",
  },
  {
    x: { minus: "ArrowLeft", plus: "ArrowRight" },
    y: { minus: "ArrowUp", plus: "ArrowDown" },
    jump: "ArrowUp",
    light: "Comma",
    heavy: "Period",
    shoot: "Slash",
    block: "KeyK",
    dodge: "KeyL",
  },
];

const PAD: Bindings<Input, PadControl> = {
  x: { minus: ["LeftStickLeft", "DpadLeft"], plus: ["LeftStickRight", "DpadRight"] },
  y: { minus: ["LeftStickUp", "DpadUp"], plus: ["LeftStickDown", "DpadDown"] },
  jump: "A",
  light: "X",
  heavy: "B",
  shoot: "Y",
  block: ["LB", "LT"],
  dodge: ["RB", "RT"],
};

const TOUCH: Bindings<Input> = {
  x: { minus: "left", plus: "right" },
  y: { minus: "up", plus: "down" },
  jump: "Jump",
  light: "Light",
  heavy: "Heavy",
  dodge: "Dodge",
  shoot: "Shoot",
  block: "Block",
};

/** For one player: the whole keyboard, the first pad, and touch controls over `parent` or the viewport. */
export function soloControls(parent?: HTMLElement): Controls<Input> {
  return bindControls(brawler, keyboard(WHOLE_KEYBOARD), gamepad(PAD), touch(TOUCH, { parent }));
}

/** For two players at one screen: half of the keyboard and a pad each. The first also has the touch controls. */
export function couchControls(parent?: HTMLElement): Controls<Input>[] {
  const [first, second] = KEYBOARD_HALVES.map((half, pad) => [keyboard(half), gamepad(PAD, { pad })]);
  return [bindControls(brawler, ...first, touch(TOUCH, { parent })), bindControls(brawler, ...second)];
}

/** The bindings above, in words. */
// biome-ignore format: a table
export const CONTROL_HELP = [
  { action: "Move", hint: "move", solo: "A D or ← →", couch: ["A D", "← →"], pad: "Stick", touch: "Drag on the left" },
  { action: "Jump, and again in the air", hint: "jump", solo: "W, ↑ or Space", couch: ["W", "↑"], pad: "A", touch: "Jump" },
  { action: "Light attack", hint: "light", solo: "J or Z", couch: ["F", ","], pad: "X", touch: "Light" },
  { action: "Heavy attack (hold to charge)", hint: "heavy", solo: "K or X", couch: ["G", "."], pad: "B", touch: "Heavy" },
  { action: "Rise back to the stage", solo: "W + K", couch: ["W + G", "↑ + ."], pad: "Up + B", touch: "Drag up + Heavy" },
  { action: "Dive, in the air", solo: "S + K", couch: ["S + G", "↓ + ."], pad: "Down + B", touch: "Drag down + Heavy" },
  { action: "Shoot", hint: "shoot", solo: "L or C", couch: ["H", "/"], pad: "Y", touch: "Shoot" },
  { action: "Block", hint: "block", solo: "I or V", couch: ["R", "K"], pad: "LB", touch: "Block" },
  { action: "Dodge", hint: "dodge", solo: "Shift", couch: ["T", "L"], pad: "RB", touch: "Dodge" },
];
