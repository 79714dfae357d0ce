import { ARRAY, type Fields, INSTANCE, isObject, itemsOf, TYPED } from "./containers.ts";
import { Digest, hashOpaque, mix, mixText, mixTypedArray, mixValue, SEED_REFERENCE, seedOf } from "./hash.ts";
import type { Shape } from "./pool.ts";
import type { StateSave } from "./save.ts";

/** Hashing this many bytes of a typed array takes about as long as one field with its key. */
const BYTES_PER_VALUE = 24;

/** A small state is hashed in one go, since a pause costs as much as several values. */
const VALUES_PER_PAUSE = 200;

/** One container of the save. */
interface Node {
  twin: object;
  shape: Pick<Shape, "kind" | "prototype">;
  values: unknown[];
  /** The keys of its values, if it has fields. */
  keys: readonly string[];
  /** Its place in breadth-first order, and the container and index through which that order reaches it. */
  rank: number;
  parent: Node | undefined;
  index: number;
  references: number;
  hash: number;
}

const OPAQUE = { kind: INSTANCE, prototype: null };

function nodeOf(twin: object, shape: Node["shape"], keys: readonly string[]): Node {
  return { twin, shape, keys, values: [], rank: 0, parent: undefined, index: 0, references: 0, hash: 0 };
}

/**
 * Hashes a save, and yields how many values it has just dealt with, so that the work can be spread. It makes
 * three passes. It returns what stands for the state in `hashState`, and must finish before the save is used again.
 *
 * A tree gets the hash that `hashState` gives it. A shared object is hashed into the container that reaches it first,
 * and each other reference to it is hashed as its rank. Without `hashesSharing`, it hashes like two equal objects
 * instead, unless the state has a cycle.
 */
export function* hashSave(save: StateSave, hashesSharing = true): Generator<number, unknown> {
  const { pools, opaques, copy, classes } = save;
  if (classes.root) return opaques[0].bytes;
  const nodes = new Map<unknown, Node>();
  let work = 0;
  const takeWork = () => {
    const done = work;
    work = 0;
    return done;
  };
  for (const { shape, twins, count } of pools) {
    const shapeKeys = inHashOrder(shape.keys, shape);
    const hasOwnKeys = shape.kind < ARRAY && shapeKeys.length === 0;
    for (let index = 0; index < count; index++) {
      const twin = twins[index];
      const keys = hasOwnKeys ? inHashOrder(Object.keys(twin), shape) : shapeKeys;
      nodes.set(twin, nodeOf(twin, shape, keys));
      if (++work >= VALUES_PER_PAUSE) yield takeWork();
    }
  }
  for (const { standIn, type, bytes = new Uint8Array() } of opaques) {
    nodes.set(standIn, { ...nodeOf(standIn, OPAQUE, []), hash: hashOpaque(type, bytes) });
    yield bytes.length / BYTES_PER_VALUE;
  }
  const root = nodes.get(copy);
  if (!root) return copy;
  const queue = [root];
  for (const node of queue) {
    const { kind } = node.shape;
    const twin = node.twin as Fields;
    if (kind < TYPED) node.values = kind < ARRAY ? node.keys.map((key) => twin[key]) : itemsOf(twin, kind);
    for (let index = 0; index < node.values.length; index++) {
      const value = node.values[index];
      const child = typeof value === "object" && nodes.get(value);
      if (!child || child.references++ > 0 || child === root) continue;
      child.rank = queue.push(child) - 1;
      child.parent = node;
      child.index = index;
    }
    work += node.values.length;
    if (work >= VALUES_PER_PAUSE) yield takeWork();
  }

  const byValue = hashesSharing ? undefined : parentsFirst(root, nodes);
  for (const node of (byValue ?? queue).reverse()) {
    if (node.shape === OPAQUE) continue;
    const { kind, prototype } = node.shape;
    const isInstance = kind === INSTANCE;
    const hasKeys = kind < ARRAY;
    let hash = seedOf(kind, isInstance ? classes.nameOf(prototype) : undefined);
    for (let index = 0; index < node.values.length; index++) {
      const value = node.values[index];
      if (isInstance && value === undefined) continue;
      if (hasKeys) hash = mixText(hash, node.keys[index]);
      const child = typeof value === "object" && nodes.get(value);
      if (!child) hash = mixValue(hash, value, classes, copy);
      else if (byValue || (child.parent === node && child.index === index)) hash = mix(hash, child.hash);
      else hash = mix(hash ^ SEED_REFERENCE, child.rank);
    }
    const array = kind >= TYPED && (node.twin as Uint8Array);
    node.hash = array ? mixTypedArray(hash, array, kind) : hash;
    work += array ? array.byteLength / BYTES_PER_VALUE : node.values.length;
    if (work >= VALUES_PER_PAUSE) yield takeWork();
  }
  return new Digest(root.hash);
}

/** An instance's keys are sorted, for the reason given at `comparedItemsOf`. */
const inHashOrder = (keys: readonly string[], { kind }: Shape) => (kind === INSTANCE ? [...keys].sort() : keys);

/** Kahn's topological sort. Undefined if the state has a cycle. */
function parentsFirst(root: Node, nodes: Map<unknown, Node>): Node[] | undefined {
  const order = root.references === 0 ? [root] : [];
  for (const { values } of order) {
    for (const value of values) {
      const child = isObject(value) && nodes.get(value);
      if (child && --child.references === 0) order.push(child);
    }
  }
  return order.length === nodes.size ? order : undefined;
}
