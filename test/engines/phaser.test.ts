import { expect, test } from "vitest";
import { axis, defineGame } from "../../client-sdk/index.ts";
import { addBody, addStaticBody, arcadeClasses, createTileLayer, createWorld } from "../../client-sdk/phaser/index.ts";
import { syncTest } from "../../devtools/index.ts";
import { importSample } from "../support/docs.ts";

const TILED = {
  width: 2,
  height: 2,
  tilewidth: 32,
  tileheight: 32,
  orientation: "orthogonal",
  version: "1.10",
  tilesets: [
    {
      name: "tiles",
      firstgid: 1,
      image: "tiles.png",
      imagewidth: 64,
      imageheight: 32,
      tilewidth: 32,
      tileheight: 32,
      tiles: [{ id: 1, properties: [{ name: "solid", type: "bool", value: true }] }],
    },
  ],
  layers: [
    { type: "tilelayer", name: "Sky", x: 0, y: 0, width: 2, height: 2, data: [1, 1, 1, 1] },
    { type: "tilelayer", name: "Ground", x: 0, y: 0, width: 2, height: 2, data: [1, 0, 2, 2] },
  ],
};

test("Phaser loads with no browser, and leaves no stand-in behind", () => {
  expect(globalThis).not.toHaveProperty("importScripts");
  expect(globalThis.navigator?.userAgent).not.toBe("");
});

test("the guide's rules pass the sync test", async () => {
  const { game } = await importSample("phaser", "game");
  expect(await syncTest(game, { frames: 60, rollback: 3 })).toMatchObject({ warnings: [] });
});

test("a body lands on the solid tiles of a Tiled map", () => {
  const ground = createTileLayer(TILED, "Ground").setCollisionByProperty({ solid: true });
  const world = createWorld({ width: 64, height: 64, gravity: { x: 0, y: 900 } });
  const body = addBody(world, 4, 0, 10, 10);
  for (let frame = 0; frame < 60; frame++) {
    world.singleStep();
    world.collide(body, ground);
  }
  expect([body.x, body.bottom, body.blocked.down]).toEqual([4, 32, true]);
  expect(() => createTileLayer(TILED, "Walls")).toThrow('no tile layer "Walls". It has Sky, Ground.');
});

test("static and round bodies that come and go, colliders and searches all roll back", async () => {
  const seen = { landings: 0, found: 0 };
  const game = defineGame({
    name: "arcade",
    version: 1,
    seats: { min: 1, max: 1 },
    input: { run: axis() },
    classes: arcadeClasses,
    exactMath: true,
    init() {
      const world = createWorld({ width: 400, height: 200, gravity: { x: 0, y: 2000 } });
      const balls = [0, 15].map((x) => addBody(world, 100 + x, 70 - x, 20, 20).setCircle(10));
      world.addCollider(balls[0], balls[1]);
      return { world, balls, floors: [addStaticBody(world, 0, 100, 400, 20)] };
    },
    step({ world, balls, floors }, [{ run }], ctx) {
      if (ctx.frame % 7 === 0) floors.push(addStaticBody(world, ctx.frame, 150, 10, 10));
      if (floors.length > 3) floors.splice(1, 1)[0].destroy();
      balls[0].setVelocityX(60 * run);
      world.singleStep();
      world.collide(balls, floors, () => seen.landings++);
      seen.found += world.tree.search({ minX: 0, minY: 0, maxX: 400, maxY: 200 }).length;
    },
  });
  expect(await syncTest(game, { frames: 50, rollback: 3 })).toMatchObject({ warnings: [] });
  expect(Math.min(seen.landings, seen.found)).toBeGreaterThan(10);
});
