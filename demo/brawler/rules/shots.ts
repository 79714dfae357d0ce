import { FIGHTERS } from "./roster.ts";
import { ISLAND_DEPTH, STAGES } from "./stages.ts";
import { type Context, type Fighter, middleOf, type State } from "./state.ts";

const COOLDOWN = 42;

export function fire(fighter: Fighter, state: State): void {
  const { seat, kind, facing } = fighter;
  const { shot, width } = FIGHTERS[kind];
  fighter.shotCooldown = COOLDOWN;
  state.shots.push({
    id: state.shotsFired++,
    seat,
    kind,
    x: fighter.x + facing * width * 0.7,
    y: middleOf(fighter) - 8,
    vx: facing * shot.speed,
    vy: 0 - shot.lift,
    framesLeft: shot.frames,
  });
}

export function moveShots(state: State, ctx: Context): void {
  const { edge } = STAGES[state.stage];
  state.shots = state.shots.filter((shot) => {
    shot.vy += FIGHTERS[shot.kind].shot.gravity;
    shot.x += shot.vx;
    shot.y += shot.vy;
    const { seat, x, y } = shot;
    const inIsland = Math.abs(x) < edge && y > 0 && y < ISLAND_DEPTH;
    if (--shot.framesLeft > 0 && !inIsland) return true;
    ctx.emit("fizzle", { seat, x, y }, { key: seat });
    return false;
  });
}
