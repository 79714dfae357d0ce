// The rules. Every player's browser runs them, so they may depend only on the state, the inputs and ctx.
import { axis, button, defineGame, math } from "rollroom";

export const RADIUS = { rink: 100, puck: 7, star: 4 };
const newPuck = (seat: number) => ({ x: seat * 30 - 45, y: 40, vx: 0, vy: 0, rest: 0, score: 0, playing: false });

export const game = defineGame({
  name: "star-rink",
  version: 1,
  seats: { min: 1, max: 4 },
  dropIn: true,
  input: { x: axis(), y: axis(), dash: button() },
  init: (ctx) => ({ pucks: ctx.seats.map((_, seat) => newPuck(seat)), star: { x: 0, y: -30 }, framesLeft: 60 * 60 }),
  step(state, inputs, ctx) {
    state.pucks.forEach((puck, seat) => {
      if (ctx.joined.includes(seat)) Object.assign(puck, newPuck(seat));
      puck.playing = ctx.seats[seat] !== "empty";
      if (!puck.playing) return;
      const dashing = inputs[seat].dash && puck.rest === 0;
      puck.rest = dashing ? 60 : Math.max(0, puck.rest - 1);
      puck.vx = puck.vx * 0.97 + inputs[seat].x * (dashing ? 2.5 : 0.06);
      puck.vy = puck.vy * 0.97 + inputs[seat].y * (dashing ? 2.5 : 0.06);
      puck.x += puck.vx;
      puck.y += puck.vy;
      for (const other of state.pucks) {
        const [dx, dy] = [other.x - puck.x, other.y - puck.y];
        if (!other.playing || math.hypot(dx, dy) > 2 * RADIUS.puck) continue;
        Object.assign(other, { vx: other.vx + dx / 16, vy: other.vy + dy / 16 });
        Object.assign(puck, { vx: puck.vx - dx / 32, vy: puck.vy - dy / 32 });
      }
      if (math.hypot(state.star.x - puck.x, state.star.y - puck.y) < RADIUS.puck + RADIUS.star) {
        puck.score++;
        state.star = { x: ctx.random.int(-65, 65), y: ctx.random.int(-65, 65) };
      }
      const fell = math.hypot(puck.x, puck.y) > RADIUS.rink;
      if (fell) Object.assign(puck, newPuck(seat), { score: Math.max(0, puck.score - 2) });
    });
    if (--state.framesLeft === 0) ctx.end();
  },
});
