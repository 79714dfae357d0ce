import { type Client, createSmoother, createViews, lerp, type RenderInfo } from "rollroom";
import type { Floor } from "./floor.ts";
import { nameOf } from "./names.ts";
import type { Sumo } from "./rules.ts";
import { paintLabel, paintWrestler, type Role } from "./sprites.ts";
import { FALL_FRAMES, REST_FRAMES, type Wrestler } from "./wrestler.ts";

const SPARK_MS = 280;
/** The camera closes in as the floor shrinks, but no further than this. */
const CLOSEST_RADIUS = 38;
const MAX_PIXEL_RATIO = 2;

/** Draws the floor and the wrestlers. Gives the function for `client.run`. */
export function createView(canvas: HTMLCanvasElement, client: Client<Sumo>) {
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const smoother = createSmoother({ snap: 20 });
  const sparks = new Map<number, { x: number; y: number; speed: number; at: number }>();
  let pixelRatio = 1;
  let zoom = 1;
  let shownRadius = 0;

  const roleOf = (seat: number): Role => (seat === client.seat ? "you" : client.state?.people[seat] ? "person" : "bot");
  const keyOf = ({ id }: Wrestler) => `${id} ${nameOf(client, id)}`;
  const sprites = createViews({
    // A seat gets a new sprite when a person takes it over.
    key: keyOf,
    create({ id }: Wrestler) {
      const role = roleOf(id);
      const label = role !== "bot" && paintLabel(nameOf(client, id), role === "you" ? "#ffcf5c" : "#fff");
      return { body: paintWrestler(id, role), label, x: 0, y: 0 };
    },
    update(sprite, wrestler, before) {
      const { x, y } = smoother.place(wrestler.id, before, wrestler);
      Object.assign(sprite, { x, y });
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
  }).observe(canvas);

  /** Puts the origin at a point of the floor, turned by an angle. */
  function at(x: number, y: number, angle = 0): void {
    const [cos, sin] = [zoom * Math.cos(angle), zoom * Math.sin(angle)];
    pen.setTransform(cos, sin, -sin, cos, canvas.width / 2 + x * zoom, canvas.height / 2 + y * zoom);
  }

  function ring(radius: number, lineWidth: number, strokeStyle: string, share = 1): void {
    Object.assign(pen, { lineWidth, strokeStyle }).beginPath();
    pen.arc(0, 0, radius, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
    pen.stroke();
  }

  function drawFloor({ radius, safeRadius, isWarning, age }: Floor): void {
    at(0, 0);
    Object.assign(pen, { fillStyle: "#4a3590" }).beginPath();
    pen.arc(0, 0, radius, 0, 2 * Math.PI);
    pen.fill();
    const glow = isWarning ? 0.6 + 0.2 * Math.sin(age / 5) : 0.12;
    if (radius > safeRadius) ring((radius + safeRadius) / 2, radius - safeRadius, `rgb(255 84 104 / ${glow})`);
    ring(radius, 0.9, "#fff6e3");
  }

  function drawBody(wrestler: Wrestler): void {
    const { body, x, y } = spriteOf(wrestler);
    const size = wrestler.radius * (1 - wrestler.fallen / FALL_FRAMES);
    const stretch = wrestler.isShoving ? 1.18 : 1;
    at(x, y, wrestler.heading + wrestler.fallen / 4);
    pen.drawImage(body, -size * stretch, -size / stretch, 2 * size * stretch, (2 * size) / stretch);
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
    shownRadius = lerp(shownRadius || wanted, wanted, 0.05);
    zoom = Math.min(canvas.width, canvas.height) / 2 / shownRadius;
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
