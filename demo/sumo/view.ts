import { type Client, createSmoother, createViews, lerp, type RenderInfo } from "rollroom";
import type { Floor } from "./floor.ts";
import { GRACE_FRAMES, type Sumo } from "./rules.ts";
import { colourOf, disc, type Poses, paintLabel, paintNumber, paintPoses, type Role } from "./sprites.ts";
import { nameOf } from "./words.ts";
import { FALL_FRAMES, REST_FRAMES, type Wrestler } from "./wrestler.ts";

const SPARK_MS = 280;
/** The camera closes in as the floor shrinks, but no further than this. */
const CLOSEST_RADIUS = 38;
const MAX_PIXEL_RATIO = 2;
const HALF_EDGE = 0.45;
const MAX_SPRITE_SIZE = 128;

/** Draws the floor and the wrestlers. Gives the function for `client.run`. */
export function createView(canvas: HTMLCanvasElement, client: Client<Sumo>) {
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  const smoother = createSmoother({ snap: 20 });
  const sparks = new Map<number, { x: number; y: number; speed: number; at: number }>();
  const posesByColour = new Map<string, Poses>();
  let pixelRatio = 1;
  let spriteSize = 0;
  let zoom = 1;
  let shownRadius = 0;
  let mySeat = -1;
  let people: readonly boolean[] = [];
  let grace: readonly number[] = [];
  let cheer = 0;

  const roleOf = (seat: number): Role => (seat === mySeat ? "you" : people[seat] ? "person" : "bot");
  const keyOf = ({ id }: Wrestler) => (roleOf(id) === "bot" ? id : `${id} ${nameOf(client, id)}`);
  const sprites = createViews({
    // A seat gets a new sprite when a person takes it over.
    key: keyOf,
    create({ id }: Wrestler) {
      const role = roleOf(id);
      const label = role !== "bot" && paintLabel(nameOf(client, id), role === "you" ? "#ffcf5c" : "#fff");
      const colour = colourOf(id, role);
      const poses = posesByColour.get(colour) ?? paintPoses(colour, role, spriteSize);
      posesByColour.set(colour, poses);
      return { poses, label, number: paintNumber(id, spriteSize), x: 0, y: 0 };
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
    // Sprites are about as large as the closest view shows them, since a larger picture is slower to copy.
    const size = Math.min(16 * Math.ceil(Math.min(canvas.width, canvas.height) / 140), MAX_SPRITE_SIZE);
    if (size === spriteSize) return;
    spriteSize = size;
    posesByColour.clear();
    sprites.clear();
  }).observe(canvas);

  function ring(x: number, y: number, radius: number, width: number, colour: string, share = 1): void {
    pen.lineWidth = width;
    pen.strokeStyle = colour;
    pen.beginPath();
    pen.arc(x, y, radius, -Math.PI / 2, (2 * share - 0.5) * Math.PI);
    pen.stroke();
  }

  /** Its rings are opaque discs, one on another, which are cheaper to paint than wide or translucent lines. */
  function drawFloor({ radius, safeRadius, isWarning, age }: Floor): void {
    const glow = isWarning ? 0.6 + 0.2 * Math.sin(age / 5) : 0.12;
    const inner = Math.max(0, radius - HALF_EDGE);
    disc(pen, 0, 0, radius + HALF_EDGE, "#fff6e3");
    disc(pen, 0, 0, inner, `rgb(${lerp(74, 255, glow) | 0} ${lerp(53, 84, glow) | 0} ${lerp(144, 104, glow) | 0})`);
    disc(pen, 0, 0, Math.min(inner, safeRadius), "rgb(74 53 144)");
    // The two lines at which a bout begins.
    pen.fillStyle = "#8672cf";
    if (inner > 10) for (const x of [-7, 6]) pen.fillRect(x, -5, 1, 10);
  }

  function drawBody(wrestler: Wrestler): void {
    const { poses, number, x, y } = spriteOf(wrestler);
    const { id, radius, fallen, heading, isShoving } = wrestler;
    const drawPose = isShoving ? poses.shove : poses.rest;
    // The winner of a round spins and bounces.
    const joy = fallen === 0 ? cheer : 0;
    const size = radius * (1 - fallen / FALL_FRAMES) * (1 + Math.min(joy / 30, 1) * (0.7 + 0.12 * Math.sin(joy / 5)));
    const facing = heading + fallen / 4 + joy / 14;
    pen.globalAlpha = grace[id] > 0 && joy === 0 ? 0.85 : 1;
    drawPose(pen, x, y, size, facing);
    const [backX, backY] = [x - 0.33 * size * Math.cos(facing), y - 0.33 * size * Math.sin(facing)];
    pen.drawImage(number, backX - 0.6 * size, backY - 0.6 * size, 1.2 * size, 1.2 * size);
    pen.globalAlpha = 1;
  }

  function drawLabel(wrestler: Wrestler): void {
    const { label, x, y } = spriteOf(wrestler);
    if (!label || cheer > 0) return;
    // A newcomer's ring closes in as the grace runs out, which leads their eye to their wrestler.
    const graceLeft = grace[wrestler.id] / GRACE_FRAMES;
    if (graceLeft > 0)
      ring(x, y, wrestler.radius + 2 + 12 * graceLeft, 0.9, wrestler.id === mySeat ? "#ffcf5c" : "#fff");
    // The ring fills as the shove comes back.
    if (wrestler.id === mySeat) ring(x, y, wrestler.radius + 1.6, 1.1, "#ffcf5c", 1 - wrestler.rest / REST_FRAMES);
    const [width, height] = [label.width, label.height].map((pixels) => (pixels * pixelRatio) / zoom / 2);
    pen.drawImage(label, x - width / 2, y - wrestler.radius - 2 - height, width, height);
  }

  function drawSparks(): void {
    for (const [id, spark] of sparks) {
      const progress = Math.max(0, performance.now() - spark.at) / SPARK_MS;
      if (progress >= 1) sparks.delete(id);
      else ring(spark.x, spark.y, 2 + 6 * progress * spark.speed, 1.4 * (1 - progress), "#fff6e3");
    }
  }

  return (state: Sumo["state"], frame: RenderInfo<Sumo["state"]>): void => {
    // The canvas has no size until the page has been laid out.
    if (spriteSize === 0) return;
    const { floor, wrestlers } = state;
    const { width, height } = canvas;
    mySeat = client.seat;
    ({ people, grace, cheer } = state);
    const visible = wrestlers.filter(({ fallen }) => fallen < FALL_FRAMES);
    const standing = visible.filter(({ fallen }) => fallen === 0);
    const wanted = Math.max(floor.radius, CLOSEST_RADIUS) + 6;
    // It glides in, but cuts to the whole floor of a new round.
    shownRadius = Math.max(wanted, lerp(shownRadius, wanted, 0.05));
    zoom = Math.min(width, height) / 2 / shownRadius;
    smoother.begin(frame);
    sprites.sync(visible, frame.previous.wrestlers);

    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.setTransform(zoom, 0, 0, zoom, width / 2, height / 2);
    for (const wrestler of visible) if (wrestler.fallen > 0) drawBody(wrestler);
    drawFloor(floor);
    // A newcomer passes through the others, and must not be lost under them.
    for (const wrestler of standing) if (grace[wrestler.id] === 0) drawBody(wrestler);
    for (const wrestler of standing) if (grace[wrestler.id] > 0) drawBody(wrestler);
    drawSparks();
    for (const wrestler of standing) drawLabel(wrestler);
  };
}
