import { Application } from "pixi.js";
import { HEIGHT, stage, WIDTH, World } from "./game.ts";

export const app = new Application();
await app.init({ width: WIDTH, height: HEIGHT });
const scores = document.createElement("p");
document.body.append(app.canvas, scores);
app.stage.addChild(stage);

const down = new Set<string>();
addEventListener("keydown", ({ code }) => down.add(code));
addEventListener("keyup", ({ code }) => down.delete(code));
const read = (left: string, right: string, thrust: string, fire: string) => ({
  turn: Number(down.has(right)) - Number(down.has(left)),
  thrust: down.has(thrust),
  fire: down.has(fire),
});

const world = new World();

app.ticker.add(() => {
  world.update([read("KeyA", "KeyD", "KeyW", "Space"), read("ArrowLeft", "ArrowRight", "ArrowUp", "Enter")]);
  for (const { sprite, position } of world.entities) sprite.position.copyFrom(position);
  scores.textContent = world.ships.map((ship) => ship.score).join(" : ");
});
