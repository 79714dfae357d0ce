import { angle, button, defineGame } from "rollroom";

export { basics, game } from "./game.ts";

export declare const x: number;
export declare const y: number;
export declare const seat: number;
export declare const victim: number;
export declare const sounds: {
  play(id: number, name: string, age: number): void;
  fadeOut(id: number): void;
  stopAll(): void;
};
export declare const sprites: { setPosition(x: number, y: number): void }[];
export declare function drawShip(...place: number[]): void;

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
export type Bullet = { id: string; x: number; y: number };
export declare class Sprite {
  constructor(texture: unknown);
  position: { set(x: number, y: number): void };
  destroy(): void;
}
export declare const texture: unknown;
export declare const stage: { addChild<Child>(child: Child): Child };
