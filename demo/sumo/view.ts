import { type Client, createSmoother, createViews, lerp, type RenderInfo } from "rollroom";
import type { Floor } from "./floor.ts";
import { nameOf } from "./names.ts";
import type { Sumo } from "./rules.ts";
import { disc, drawWrestler, paintLabel, type Role, wrestlerSheet } from "./sprites.ts";
import { FALL_FRAMES, REST_FRAMES, type Wrestler } from "./wrestler.ts";

const SPARK_MS = 280;
/** The camera closes in as the floor shrinks, but no further than this. */
const CLOSEST_RADIUS = 38;
const MAX_PIXEL_RATIO = 2;
const HALF_EDGE = 0.45;
const SHOVE_STRETCH = 1.18;

/** Draws the floor and the wrestlers. Gives the function for `client.run`. */
export function createView(canvas: HTMLCanvasElement, client: Client<Sumo>) {
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const smoother = createSmoother({ snap: 20 });
  const sparks = new Map<number, { x: number; y: number; speed: number; at: number }>();
  let pixelRatio = 1;
  let middle = { x: 0, y: 0 };
  let zoom = 1;
  let shownRadius = 0;

  const roleOf = (seat: number): Role => (seat === client.seat ? "you" : client.state?.people[seat] ? "person" : "bot");
  const keyOf = ({ id }: Wrestler) => (roleOf(id) === "bot" ? id : `${id} ${nameOf(client, id)}`);
  const sprites = createViews({
    // A seat gets a new sprite when a person takes it over.
    key: keyOf,
    create({ id }: Wrestler) {
      const role = roleOf(id);
      const label = role !== "bot" && paintLabel(nameOf(client, id), role === "you" ? "#ffcf5c" : "#fff");
      return { sheet: wrestlerSheet(id, role), label, x: 0, y: 0 };
    },
    update(sprite, wrestler, before) {
      const { x, y } = smoother.place(wrestler.id, before, wrestler);
      sprite.x = x;
      sprite.y = y;
    },
  });
  const spriteOf = (wrestler: Wrestler) => sprites.get(keyOf(wrestler)) as NonNullable<ReturnType<typeof sprites.get>>;

  client.on("effect", (effect) => {
    if (effect.type === "bump") sparks.set(effect.id, { ...effect.data, at: performance.now() - 1000 * effect.age });
  });
  client.on("cancel", ({ id }) => sparks.delete(id));
  client.on("reset", () => {
    sparks.clear();
    sprites.clear();
    smoother.reset();
  });
  new ResizeObserver(() => {
    pixelRatio = Math.min(devicePixelRatio, MAX_PIXEL_RATIO);
    Object.assign(canvas, { width: canvas.clientWidth * pixelRatio, height: canvas.clientHeight * pixelRatio });
    middle = { x: canvas.width / 2, y: canvas.height / 2 };
  }).observe(canvas);

  /** Puts the origin at a point of the floor. */
  function at(x: number, y: number): void {
    pen.setTransform(zoom, 0, 0, zoom, middle.x + x * zoom, middle.y + y * zoom);
  }

  function ring(radius: number, width: number, colour: string, share = 1): void {
    pen.lineWidth = width;
    pen.strokeStyle = colour;
    pen.beginPath();
    pen.arc(0, 0, radius, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
    pen.stroke();
  }

  /** Its rings are opaque discs, one on another, which are cheaper to paint than wide or translucent lines. */
  function drawFloor({ radius, safeRadius, isWarning, age }: Floor): void {
    const glow = isWarning ? 0.6 + 0.2 * Math.sin(age / 5) : 0.12;
    const inner = Math.max(0, radius - HALF_EDGE);
    at(0, 0);
    disc(pen, 0, 0, radius + HALF_EDGE, "#fff6e3");
    disc(pen, 0, 0, inner, `rgb(${lerp(74, 255, glow) | 0} ${lerp(53, 84, glow) | 0} ${lerp(144, 104, glow) | 0})`);
    disc(pen, 0, 0, Math.min(inner, safeRadius), "rgb(74 53 144)");
  }

  function drawBody(wrestler: Wrestler): void {
    const { sheet, x, y } = spriteOf(wrestler);
    const size = wrestler.radius * (1 - wrestler.fallen / FALL_FRAMES);
    const heading = wrestler.heading + wrestler.fallen / 4;
    at(x, y);
    if (wrestler.isShoving) {
      pen.rotate(heading);
      pen.scale(SHOVE_STRETCH, 1 / SHOVE_STRETCH);
    }
    drawWrestler(pen, sheet, wrestler.isShoving ? 0 : heading, size);
  }

  function drawLabel(wrestler: Wrestler): void {
    const { label, x, y } = spriteOf(wrestler);
    if (!label) return;
    at(x, y);
    // The ring fills as the shove comes back.
    if (wrestler.id === client.seat) ring(wrestler.radius + 1.6, 1.1, "#ffcf5c", 1 - wrestler.rest / REST_FRAMES);
    const [width, height] = [label.width, label.height].map((pixels) => (pixels * pixelRatio) / zoom / 2);
    pen.drawImage(label, -width / 2, -wrestler.radius - 2 - height, width, height);
  }

  function drawSparks(): void {
    for (const [id, spark] of sparks) {
      const progress = Math.max(0, performance.now() - spark.at) / SPARK_MS;
      at(spark.x, spark.y);
      if (progress >= 1) sparks.delete(id);
      else ring(2 + 6 * progress * spark.speed, 1.4 * (1 - progress), "#fff6e3");
    }
  }

  return ({ floor, wrestlers }: Sumo["state"], frame: RenderInfo<Sumo["state"]>): void => {
    const visible = wrestlers.filter(({ fallen }) => fallen < FALL_FRAMES);
    const standing = visible.filter(({ fallen }) => fallen === 0);
    const wanted = Math.max(floor.radius, CLOSEST_RADIUS) + 6;
    // It glides in, but cuts to the whole floor of a new round.
    shownRadius = Math.max(wanted, lerp(shownRadius, wanted, 0.05));
    zoom = Math.min(middle.x, middle.y) / shownRadius;
    smoother.begin(frame);
    sprites.sync(visible, frame.previous.wrestlers);

    pen.resetTransform();
    pen.clearRect(0, 0, canvas.width, canvas.height);
    for (const wrestler of visible) if (wrestler.fallen > 0) drawBody(wrestler);
    drawFloor(floor);
    for (const wrestler of standing) drawBody(wrestler);
    drawSparks();
    for (const wrestler of standing) drawLabel(wrestler);
  };
}
