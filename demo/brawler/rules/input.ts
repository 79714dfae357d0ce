import { button, int } from "rollroom";

export const input = {
  x: int(-1, 1),
  /** -1 is up, as on a canvas. */
  y: int(-1, 1),
  jump: button(),
  light: button(),
  heavy: button(),
  shoot: button(),
  block: button(),
  dodge: button(),
};

/** The buttons that act when pressed, rather than while held. Of two pressed together, the first is taken. */
export const PRESSES = ["dodge", "heavy", "light", "shoot", "jump"] as const;

export type Press = (typeof PRESSES)[number];
export type Input = Record<"x" | "y", number> & Record<Press | "block", boolean>;

export function noInput(): Input {
  return { x: 0, y: 0, jump: false, light: false, heavy: false, shoot: false, block: false, dodge: false };
}
