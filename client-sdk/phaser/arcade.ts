import { Phaser } from "./phaser.ts";

const { Body, Collider, StaticBody, World } = Phaser.Physics.Arcade;
const { Vector2 } = Phaser.Math;

/**
 * An Arcade world with no scene, for a state to hold. `config` is what a Phaser game has under `physics.arcade`. Each
 * `singleStep()` moves it on by `1 / fps` of a second, so keep `fps` equal to the game's `tickRate`. Both are 60 by default.
 */
export function createWorld(
  config: Phaser.Types.Physics.Arcade.ArcadeWorldConfig & { width: number; height: number },
): Phaser.Physics.Arcade.World {
  // A world reads only its default size from its scene, and this one is saved with it.
  const scene = { sys: { scale: {} } } as Phaser.Scene;
  return new World(scene, { ...config, debug: false });
}

/** Adds a body that has no sprite. `x` and `y` are its top left corner. */
export function addBody(
  world: Phaser.Physics.Arcade.World,
  x: number,
  y: number,
  width: number,
  height: number,
): Phaser.Physics.Arcade.Body {
  const body = new Body(world, undefined as never);
  body.position.set(x, y);
  world.add(body.setSize(width, height, false));
  return body;
}

/** The same for a body that never moves. */
export function addStaticBody(
  world: Phaser.Physics.Arcade.World,
  x: number,
  y: number,
  width: number,
  height: number,
): Phaser.Physics.Arcade.StaticBody {
  const body = new StaticBody(world, undefined as never);
  // Phaser gives all static bodies one vector of its own for these, which a late joiner would have twice.
  Object.assign(body, { velocity: new Vector2(), gravity: new Vector2(), bounce: new Vector2() });
  body.position.set(x, y);
  world.add(body.setSize(width, height, false));
  return body;
}

/** Stands for the class of an instance, where that is not exported or its prototype does not name it. */
const classOf = (instance: object) =>
  Object.assign(() => {}, { prototype: Object.getPrototypeOf(instance) }) as unknown as new () => unknown;

const sample = createWorld({ width: 0, height: 0 });

/** For a game's `classes`: all that an Arcade world is made of. The game needs `exactMath` too. */
export const arcadeClasses: Record<string, new (...values: never) => unknown> = {
  "Phaser.World": World,
  "Phaser.Body": Body,
  "Phaser.StaticBody": StaticBody,
  "Phaser.Collider": Collider,
  "Phaser.Vector2": Vector2,
  "Phaser.Rectangle": Phaser.Geom.Rectangle,
  "Phaser.ProcessQueue": Phaser.Structs.ProcessQueue,
  "Phaser.TransformMatrix": Phaser.GameObjects.Components.TransformMatrix,
  "Phaser.RTree": classOf(sample.staticTree),
  "Phaser.Events": classOf(Reflect.get(sample, "_events")),
};
