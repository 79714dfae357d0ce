import { compile, compiled } from "./compile.ts";
import type { Fields } from "./containers.ts";
import { twinAt } from "./mirror.ts";
import type { Entry, Shape } from "./recording.ts";

/** It branches by class, so that the engine sees one class in each shape's code, and then by each key. */
interface KeyTree {
  shape?: Shape;
  branches?: Map<unknown, KeyTree>;
}

// An object used as a dictionary has ever new keys. These bound what that can cost.
const USES_BEFORE_COMPILING = 200;
const MAX_SHARED_KEYS = 128;
const MAX_TREE_NODES = 20_000;

let tree: KeyTree = {};
let treeNodes = 0;

export function shapeOf({ container, prototype, className }: Entry): Shape {
  const keys = Object.keys(container);
  const sorts = className !== undefined;
  if (keys.length > MAX_SHARED_KEYS) return interpret(keys, sorts);
  if (treeNodes > MAX_TREE_NODES) {
    tree = {};
    treeNodes = 0;
  }
  // A class that was written without the keyword has enumerable methods.
  let inherits = false;
  for (const _ in prototype) inherits = true;
  let node = branchOf(branchOf(tree, className), inherits);
  for (const key of keys) node = branchOf(node, key);
  if (!node.shape) {
    const id = JSON.stringify([className, inherits, keys]);
    node.shape = compiled.get(id) ?? interpret(keys, sorts, (shape) => compile(shape, id, inherits));
  }
  return node.shape;
}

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
    // biome-ignore lint/suspicious/noPrototypeBuiltins: V8 makes this form free in a for...in, but not Object.hasOwn
    if (!Object.prototype.hasOwnProperty.call(record, key)) break;
    if (key !== keys[count++]) return false;
  }
  return count === keys.length;
}

/** A shape that loops over its keys. `upgrade` is called once it has been used enough to be worth compiling. */
function interpret(keys: string[], sorts: boolean, upgrade?: (shape: Shape) => void): Shape {
  const fields = sorts ? [...keys].sort() : keys;
  const places = sorts ? new Map(fields.map((key, slot) => [key, slot])) : undefined;
  const slots = keys.map((key, index) => places?.get(key) ?? index);
  let uses = 0;
  const shape: Shape = {
    keys,
    fields,
    slots,
    save(recording, index) {
      const entry = recording.entries[index];
      const record = entry.container as Fields;
      if (!hasKeys(record, keys)) return index;
      let at = recording.reserve(entry, keys.length);
      if (sorts) for (const key of fields) recording.set(at++, record[key]);
      else for (const key in record) if (at < recording.slotCount) recording.set(at++, record[key]);
      if (++uses === USES_BEFORE_COMPILING) upgrade?.(shape);
      return index + 1;
    },
    load(recording, index) {
      const entry = recording.entries[index];
      const record = entry.container as Fields;
      if (!hasKeys(record, keys)) return index;
      let done = 0;
      for (const key in record) {
        if (done === entry.count) break;
        const value = recording.get(entry.start + slots[done++]);
        if (!Object.is(record[key], value)) record[key] = value;
      }
      return index + 1;
    },
    mirror(recording, { twin, start }) {
      let at = start;
      for (const key of fields) (twin as Fields)[key] = twinAt(recording, at++);
    },
  };
  return shape;
}
