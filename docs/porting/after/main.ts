import { Application, Graphics } from "pixi.js";
import { connect, createViews } from "rollroom";
import { type Entity, game, HEIGHT, WIDTH } from "./game.ts";

export const app = new Application();
await app.init({ width: WIDTH, height: HEIGHT });
const scores = document.createElement("p");
document.body.append(app.canvas, scores);

const down = new Set<string>();
addEventListener("keydown", ({ code }) => down.add(code));
addEventListener("keyup", ({ code }) => down.delete(code));
const read = (left: string, right: string, thrust: string, fire: string) => ({
  turn: Number(down.has(right)) - Number(down.has(left)),
  thrust: down.has(thrust),
  fire: down.has(fire),
});

export const client = await connect(game, { room: location.hash.slice(1) });
const sprites = createViews({
  key: (entity: Entity) => entity.id ?? entity.color,
  create: ({ radius, color }) => app.stage.addChild(new Graphics().circle(0, 0, radius).fill(color)),
  update: (sprite, { position }) => sprite.position.copyFrom(position),
  destroy: (sprite) => sprite.destroy(),
});

app.ticker.add(() => {
  client.setInput(read("KeyA", "KeyD", "KeyW", "Space"));
  client.update();
  const world = client.state;
  if (!world) return;
  sprites.sync(world.entities);
  scores.textContent = world.ships.map((ship) => ship.score).join(" : ");
});
