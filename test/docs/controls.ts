import { angle, button, defineGame } from "rollroom";

export const shooter = defineGame({
  name: "shooter",
  version: 1,
  seats: { min: 2, max: 2 },
  input: { aim: angle(), fire: button() },
  init: () => ({}),
  step() {},
});
export declare const canvas: HTMLCanvasElement;
export declare function ownShip(): { x: number; y: number } | undefined;
