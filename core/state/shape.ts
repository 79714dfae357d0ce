import { collectionShape, isRecordSized } from "./collections.ts";
import { compile } from "./compile.ts";
import { ARRAY, type Fields, hasOwnKey, kindOf } from "./containers.ts";
import type { Shape } from "./pool.ts";

/** A trie of shapes, by prototype and then by each key. */
interface KeyTree {
  shape?: Shape;
  branches?: Map<unknown, KeyTree>;
}

// An object used as a dictionary has ever new keys. These bound what that can cost.
const USES_BEFORE_COMPILING = 200;
const MAX_TREE_NODES = 20_000;
const MAX_COMPILATIONS = 500;

let tree: KeyTree = {};
let treeNodes = 0;
/** Compiled shapes are put back when the trie is cleared, so that none is compiled twice. */
const compiled: Shape[] = [];
let mayCompile = true;

export function shapeOf(container: object): Shape {
  const kind = kindOf(container);
  const prototype = Object.getPrototypeOf(container);
  const keys = kind < ARRAY ? Object.keys(container) : [];
  if (treeNodes > MAX_TREE_NODES) {
    tree = {};
    for (const shape of compiled) leafOf(shape.prototype, shape.keys).shape = shape;
    treeNodes = 0;
  }
  const isRecord = isRecordSized(keys.length);
  const leaf = leafOf(prototype, isRecord ? keys : [keys.length === 0]);
  leaf.shape ??= isRecord ? recordShape(kind, prototype, keys) : collectionShape(kind, prototype, keys.length);
  return leaf.shape;
}

const leafOf = (prototype: object | null, keys: readonly unknown[]) =>
  keys.reduce<KeyTree>(branchOf, branchOf(tree, prototype));

function branchOf(node: KeyTree, label: unknown): KeyTree {
  node.branches ??= new Map();
  let branch = node.branches.get(label);
  if (!branch) {
    branch = {};
    node.branches.set(label, branch);
    treeNodes++;
  }
  return branch;
}

/** Unlike `Object.keys`, `for...in` allocates nothing. It goes on to inherited keys, which are not the state's. */
function hasKeys(record: object, keys: string[]): boolean {
  let count = 0;
  for (const key in record) {
    if (!hasOwnKey(record, key)) break;
    if (key !== keys[count++]) return false;
  }
  return count === keys.length;
}

/** A shape that loops over its keys, until it has been used enough to be worth compiling. */
function recordShape(kind: number, prototype: object | null, keys: string[]): Shape {
  const home = tree;
  let uses = 0;
  // V8 keeps more fields inside an object that a constructor made.
  function construct() {}
  construct.prototype = prototype;
  const shape: Shape = {
    kind,
    prototype,
    keys,
    Twin: prototype ? (construct as never) : undefined,
    claim(pool, container) {
      // A cleared trie makes this shape anew, and that one may leave marks which this one would not recognise.
      const fits = home === tree && Object.getPrototypeOf(container) === prototype && hasKeys(container, keys);
      return fits ? pool.addUnmarked(container) : undefined;
    },
    finish(pool) {
      for (let index = pool.finished; index < pool.count; index++) {
        const [original, twin] = [pool.originals[index], pool.twins[index]] as Fields[];
        for (let site = 0; site < keys.length; site++) twin[keys[site]] = pool.toTwin(original[keys[site]], site);
      }
    },
    release(pool) {
      uses += pool.count;
      if (uses >= USES_BEFORE_COMPILING && home === tree) tryCompiling(shape, pool.originals[0] as Fields);
    },
    restore(pool) {
      pool.linkAt = 0;
      for (let index = 0; index < pool.count; index++) {
        const [original, twin] = [pool.originals[index], pool.twins[index]] as Fields[];
        pool.requireUnlocked(index);
        if (!hasKeys(original, keys)) {
          pool.refill(index);
          continue;
        }
        for (const key of keys) {
          const value = pool.toOriginal(twin[key]);
          if (!Object.is(original[key], value)) original[key] = value;
        }
      }
    },
  };
  return shape;
}

function tryCompiling(shape: Shape, sample: Fields): void {
  if (!mayCompile || compiled.length >= MAX_COMPILATIONS) return;
  const firstNumber = shape.keys.findIndex((key) => typeof sample[key] === "number");
  try {
    compile(shape, compiled.length, Math.max(0, firstNumber));
    compiled.push(shape);
  } catch {
    // Workers, and pages with a strict Content Security Policy, forbid it.
    mayCompile = false;
  }
}
