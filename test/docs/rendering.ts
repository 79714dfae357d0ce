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
