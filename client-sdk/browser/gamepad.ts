import type { Bindings, Device } from "./controls.ts";

// Both in the order of the standard mapping.
// biome-ignore format: a row for each group of buttons
const BUTTONS = [
  "A", "B", "X", "Y", "LB", "RB", "LT", "RT",
  "Back", "Start", "LeftStick", "RightStick",
  "DpadUp", "DpadDown", "DpadLeft", "DpadRight",
] as const;
// biome-ignore format: a row for each stick
const STICK_SIDES = [
  "LeftStickLeft", "LeftStickRight", "LeftStickUp", "LeftStickDown",
  "RightStickLeft", "RightStickRight", "RightStickUp", "RightStickDown",
] as const;

/** Named as on an Xbox pad: "A" is the bottom button of the four on any make. */
export type PadControl = (typeof BUTTONS)[number] | (typeof STICK_SIDES)[number];

export interface GamepadOptions {
  /** Which of the connected pads, from 0. */
  pad?: number;
  /** A stick this near its middle is at rest. */
  deadZone?: number;
}

/** Binds a gamepad, which may be plugged in or pulled out at any time. */
export function gamepad<Input>(
  bindings: Bindings<NoInfer<Input>, PadControl>,
  { pad: index = 0, deadZone = 0.2 }: GamepadOptions = {},
): Device<Input> {
  let disposed = false;
  return {
    bindings: bindings as Bindings<Input>,
    poll() {
      const listening = !disposed && !document.hidden && document.hasFocus();
      // Missing on pages that are not served securely.
      const pad = listening ? navigator.getGamepads?.().filter(Boolean)[index] : undefined;
      return (name) => (pad ? levelOf(pad, name, deadZone) : 0);
    },
    dispose() {
      disposed = true;
    },
  };
}

function levelOf({ buttons, axes }: Gamepad, name: string, deadZone: number): number {
  const side = (STICK_SIDES as readonly string[]).indexOf(name);
  if (side < 0) return buttons[(BUTTONS as readonly string[]).indexOf(name)]?.value ?? 0;
  const [x = 0, y = 0] = axes.slice(side < 4 ? 0 : 2);
  if (Math.hypot(x, y) < deadZone) return 0;
  return Math.max(0, [-x, x, -y, y][side % 4]);
}
