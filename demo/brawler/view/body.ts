import { FIGHTERS, type FighterId } from "../rules/index.ts";
import { COSTUMES, type Costume, type Look } from "./costumes.ts";
import { at, disc, line, type Pen } from "./paint.ts";
import type { Pose } from "./poses.ts";

/** The skeleton is this tall, and is scaled to each fighter's height. */
const HEIGHT = 84;
const HIP = -27;
const SHOULDER = -21;
const NECK = -41;
const ARM = 21;

/** Draws a fighter in a pose, facing right, with the feet at the origin. */
export function drawBody(pen: Pen, kind: FighterId, pose: Pose, look: Look): void {
  const costume = COSTUMES[kind];
  const scale = FIGHTERS[kind].height / HEIGHT;
  const hip = HIP + pose.crouch;
  const fromHip = (draw: () => void) => at(pen, pose.shift, hip, draw, pose.lean);

  pen.save();
  pen.scale(scale / pose.stretch, scale * pose.stretch);
  pen.translate(0, -HEIGHT / 2);
  pen.rotate(pose.spin);
  pen.translate(0, HEIGHT / 2);
  fromHip(() => {
    costume.back(pen, look);
    drawArm(pen, costume, -costume.shoulders, pose.offArm - pose.lean);
  });
  drawLeg(pen, costume, pose.shift - 5, hip, pose.backX, pose.backY);
  drawLeg(pen, costume, pose.shift + 5, hip, pose.frontX, pose.frontY);
  fromHip(() => {
    costume.torso(pen, look);
    at(pen, 2, NECK, () => costume.head(pen, look), -pose.lean / 2);
    drawArm(pen, costume, costume.shoulders, pose.arm - pose.lean, () => {
      pen.rotate(pose.weapon - pose.lean);
      costume.weapon(pen, look);
    });
  });
  pen.restore();
}

/** The knee comes forward as the foot nears the hip. */
function drawLeg(pen: Pen, { limb, skin }: Costume, hipX: number, hipY: number, x: number, y: number): void {
  const ankle = y - limb / 2 - 1;
  const bend = Math.max(27 - Math.hypot(x - hipX, ankle - hipY), 2) * 0.7;
  line(pen, [hipX, hipY, (hipX + x) / 2 + bend, (hipY + ankle) / 2, x, ankle, x + 5, ankle], limb, skin, true);
}

function drawArm(pen: Pen, { limb, skin }: Costume, shoulderX: number, angle: number, drawHeld?: () => void): void {
  const x = shoulderX + ARM * Math.cos(angle);
  const y = SHOULDER + ARM * Math.sin(angle);
  line(pen, [shoulderX, SHOULDER, x, y], limb - 1, skin, true);
  if (drawHeld) at(pen, x, y, drawHeld);
  disc(pen, x, y, limb * 0.62, skin, true);
}

export function drawHead(pen: Pen, kind: FighterId, colour: string, hurt = false): void {
  COSTUMES[kind].head(pen, { colour, hurt, flutter: 0 });
}
