import { defineGame, int } from "../client-sdk/index.ts";
import { range } from "../core/numbers.ts";

// The game that is timed: entities of 8 numbers, and next to no rules, so that the netcode's share is at its largest.
// They wrap round the edges. At a wall they would slowly pile up, and a step's cost would change with the match's age.

export interface Entity {
  x: number;
  y: number;
  vx: number;
  vy: number;
  angle: number;
  spin: number;
  health: number;
  timer: number;
}

export interface Swarm<State> {
  classes?: Record<string, new (...values: never) => unknown>;
  init(): State;
  /** `push` stands for all of the frame's inputs. */
  step(state: State, push: number): void;
}

const ARENA = 1000;

const spawn = (index: number): Entity => ({
  x: (index * 37.1) % ARENA,
  y: (index * 91.7) % ARENA,
  vx: (index % 7) - 3.5,
  vy: (index % 5) - 2.5,
  angle: 0.5,
  spin: (index % 11) / 100 + 0.005,
  health: 100,
  timer: index % 60,
});

export const plainSwarm = (count: number): Swarm<{ entities: Entity[] }> => ({
  init: () => ({ entities: range(count).map(spawn) }),
  step({ entities }, push) {
    for (const entity of entities) {
      entity.vx = entity.vx * 0.99 + push * 0.01;
      entity.vy = entity.vy * 0.99 + 0.05;
      entity.x += entity.vx;
      entity.y += entity.vy;
      if (entity.x < 0 || entity.x > ARENA) entity.x -= Math.sign(entity.x) * ARENA;
      if (entity.y > ARENA) entity.y -= ARENA;
      entity.angle += entity.spin;
      entity.timer = (entity.timer + 1) % 60;
      if (entity.timer === 0) entity.health = (entity.health + 99) % 100;
    }
  },
});

/** The same rules, with a column for each field. */
export const typedSwarm = (count: number): Swarm<Record<keyof Entity, Float64Array | Int32Array>> => ({
  init() {
    const entities = range(count).map(spawn);
    const floats = (field: keyof Entity) => Float64Array.from(entities, (entity) => entity[field]);
    const ints = (field: keyof Entity) => Int32Array.from(floats(field));
    const [x, y, vx, vy, angle, spin] = (["x", "y", "vx", "vy", "angle", "spin"] as const).map(floats);
    return { x, y, vx, vy, angle, spin, health: ints("health"), timer: ints("timer") };
  },
  step({ x, y, vx, vy, angle, spin, health, timer }, push) {
    for (let index = 0; index < x.length; index++) {
      vx[index] = vx[index] * 0.99 + push * 0.01;
      vy[index] = vy[index] * 0.99 + 0.05;
      x[index] += vx[index];
      y[index] += vy[index];
      if (x[index] < 0 || x[index] > ARENA) x[index] -= Math.sign(x[index]) * ARENA;
      if (y[index] > ARENA) y[index] -= ARENA;
      angle[index] += spin[index];
      timer[index] = (timer[index] + 1) % 60;
      if (timer[index] === 0) health[index] = (health[index] + 99) % 100;
    }
  },
});

export const pushOf = (first: number, second: number) => ((first + second) % 3) - 1;

export const swarmGame = <State>(swarm: Swarm<State>, seats = 2) =>
  defineGame({
    name: "swarm",
    version: 1,
    seats: { min: seats, max: seats },
    input: { bits: int(0, 511) },
    classes: swarm.classes,
    init: swarm.init,
    step: (state, inputs) => swarm.step(state, pushOf(inputs[0].bits, inputs[1].bits)),
  });
