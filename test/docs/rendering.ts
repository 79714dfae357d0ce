export declare const sprites: { setPosition(x: number, y: number): void }[];
export type Bullet = { id: string; x: number; y: number };
export declare class Sprite {
  constructor(texture: unknown);
  position: { set(x: number, y: number): void };
  destroy(): void;
}
export declare const texture: unknown;
export declare const stage: { addChild<Child>(child: Child): Child };
