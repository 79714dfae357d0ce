import { deserialize, serialize } from "node:v8";
import Matter from "matter-js";
import { range } from "../../core/numbers.ts";
import { type Entity, plainSwarm, type Swarm, typedSwarm } from "../swarm.ts";
import { wasmSwarm } from "./wasm-swarm.ts";

/** A game, with the code that its author would write for a library that does not save state itself. */
export interface Workload<State = unknown> extends Swarm<State> {
  write?(state: State): Uint8Array;
  /** It may fill in `old`, or return a new state. */
  read?(bytes: Uint8Array, old: State): State;
}

const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);

/** Entities of 8 numbers that live for ever. They are written through a DataView, as rollback-netcode's README shows. */
const steady = (count: number): Workload<{ entities: Entity[] }> => ({
  ...plainSwarm(count),
  write({ entities }) {
    const view = new DataView(new ArrayBuffer(entities.length * 56));
    let at = 0;
    for (const entity of entities) {
      view.setFloat64(at, entity.x, true);
      view.setFloat64(at + 8, entity.y, true);
      view.setFloat64(at + 16, entity.vx, true);
      view.setFloat64(at + 24, entity.vy, true);
      view.setFloat64(at + 32, entity.angle, true);
      view.setFloat64(at + 40, entity.spin, true);
      view.setInt32(at + 48, entity.health, true);
      view.setInt32(at + 52, entity.timer, true);
      at += 56;
    }
    return new Uint8Array(view.buffer);
  },
  read(bytes, state) {
    const view = viewOf(bytes);
    let at = 0;
    for (const entity of state.entities) {
      entity.x = view.getFloat64(at, true);
      entity.y = view.getFloat64(at + 8, true);
      entity.vx = view.getFloat64(at + 16, true);
      entity.vy = view.getFloat64(at + 24, true);
      entity.angle = view.getFloat64(at + 32, true);
      entity.spin = view.getFloat64(at + 40, true);
      entity.health = view.getInt32(at + 48, true);
      entity.timer = view.getInt32(at + 52, true);
      at += 56;
    }
    return state;
  },
});

/** The same entities, of which a step moves one in 50. The first entity's timer says which. */
function idle(count: number): Workload<{ entities: Entity[] }> {
  const all = steady(count);
  return {
    ...all,
    step({ entities }, push) {
      const turn = entities[0].timer++ % 50;
      all.step({ entities: range(count / 50).map((index) => entities[50 * index + turn]) }, push);
    },
  };
}

/** Entities whose two vectors are arrays, each of which a save searches for holes and named properties. */
const pairs = (count: number): Workload<{ entities: { position: number[]; velocity: number[] }[] }> => ({
  init: () => ({ entities: range(count).map((n) => ({ position: [n + 0.5, 0.5], velocity: [0.25, 2.5] })) }),
  step({ entities }, push) {
    for (const { position, velocity } of entities) {
      velocity[0] = velocity[0] * 0.99 + push * 0.01;
      position[0] += velocity[0];
      position[1] += velocity[1];
    }
  },
});

class Vector {
  declare x: number;
  declare y: number;
  constructor(x: number, y: number) {
    this.x = x;
    this.y = y;
  }
}

class Unit {
  declare id: string;
  declare kind: string;
  declare position: Vector;
  declare velocity: Vector;
  declare life: number;
  constructor(id: string, kind: string, position: Vector, velocity: Vector, life: number) {
    this.id = id;
    this.kind = kind;
    this.position = position;
    this.velocity = velocity;
    this.life = life;
  }
}

const KINDS = ["bullet", "spark", "drone"];

/** Entities with two vectors and two strings. They live for 20 frames on average, so 5% are replaced on each. */
function churn(count: number, hasClasses: boolean): Workload<{ born: number; units: Unit[] }> {
  const vector = (x: number, y: number) => (hasClasses ? new Vector(x, y) : { x, y });
  const unit = (id: string, kind: string, position: Vector, velocity: Vector, life: number) =>
    hasClasses ? new Unit(id, kind, position, velocity, life) : { id, kind, position, velocity, life };
  const spawn = (n: number) =>
    unit(`u${n}`, KINDS[n % 3], vector((n * 37.1) % 1000, 0.5), vector((n % 7) - 3.5, 2.5), 1 + ((7 * n) % 39));
  return {
    classes: hasClasses ? { Unit, Vector } : undefined,
    init: () => ({ born: count, units: range(count).map(spawn) }),
    step(state, push) {
      for (const unit of state.units) {
        const { position, velocity } = unit;
        velocity.x = velocity.x * 0.99 + push * 0.01;
        velocity.y = velocity.y * 0.99 + (unit.kind === "drone" ? 0 : 0.05);
        position.x += velocity.x;
        position.y += velocity.y;
        unit.life--;
      }
      state.units = state.units.filter((unit) => unit.life > 0);
      while (state.units.length < count) state.units.push(spawn(state.born++));
    },
    write({ born, units }) {
      const view = new DataView(new ArrayBuffer(4 + units.length * 48));
      view.setUint32(0, born, true);
      let at = 4;
      for (const { id, kind, position, velocity, life } of units) {
        view.setFloat64(at, position.x, true);
        view.setFloat64(at + 8, position.y, true);
        view.setFloat64(at + 16, velocity.x, true);
        view.setFloat64(at + 24, velocity.y, true);
        view.setUint8(at + 32, life);
        view.setUint8(at + 33, KINDS.indexOf(kind));
        view.setUint8(at + 34, id.length);
        for (let index = 0; index < id.length; index++) view.setUint8(at + 35 + index, id.charCodeAt(index));
        at += 48;
      }
      return new Uint8Array(view.buffer);
    },
    read(bytes) {
      const view = viewOf(bytes);
      const units: Unit[] = [];
      for (let at = 4; at < bytes.length; at += 48) {
        let id = "";
        for (let index = 0; index < bytes[at + 34]; index++) id += String.fromCharCode(bytes[at + 35 + index]);
        const position = vector(view.getFloat64(at, true), view.getFloat64(at + 8, true));
        const velocity = vector(view.getFloat64(at + 16, true), view.getFloat64(at + 24, true));
        units.push(unit(id, KINDS[bytes[at + 33]], position, velocity, bytes[at + 32]));
      }
      return { born: view.getUint32(0, true), units };
    },
  };
}

/** A heap of bodies that is stirred. Its contacts form cycles, so the other library is given V8's own serialiser. */
function matter(count: number): Workload<{ engine: Matter.Engine }> {
  const { Bodies, Body, Composite, Engine } = Matter;
  return {
    init() {
      const engine = Engine.create();
      const walls = [-100, 700].map((x) => Bodies.rectangle(x, 0, 200, 2000, { isStatic: true }));
      const boxes = range(count).map((n) => Bodies.rectangle(30 + (n % 14) * 40, 370 - 5 * n, 30, 30));
      Composite.add(engine.world, [...boxes, ...walls, Bodies.rectangle(300, 500, 800, 200, { isStatic: true })]);
      return { engine };
    },
    step({ engine }, push) {
      const body = engine.world.bodies[Math.round(engine.timing.timestamp) % count];
      Body.applyForce(body, body.position, { x: push / 100, y: -0.01 });
      Engine.update(engine, 1000 / 60);
    },
    write: serialize,
    read: (bytes) => deserialize(bytes),
  };
}

export const WORKLOADS = {
  wasm: wasmSwarm,
  roomyWasm: (entities: number) => wasmSwarm(entities, 256),
  steady,
  idle,
  pairs,
  typed: typedSwarm,
  churn: (count: number) => churn(count, false),
  classes: (count: number) => churn(count, true),
  matter,
};
