import type { Fields } from "./containers.ts";
import type { Recording } from "./recording.ts";

/** How to copy the objects that have exactly these keys, in this order. */
export interface Shape {
  readonly keys: readonly string[];
  /**
   * Saves the entries from `index` on, for as long as they were guessed to have this shape and do have it.
   * Returns the index at which it stopped.
   */
  save(recording: Recording, index: number): number;
  /** The reverse of `save`. It lets a frozen object through, unless that has changed. */
  load(recording: Recording, index: number): number;
  /** Copies numbers, and sets each other field to what `copy` makes of it and of the value that it replaces. */
  mirror(source: Fields, target: Fields, copy: (value: unknown, old: unknown) => unknown): void;
}

interface KeyTree {
  shape?: Shape;
  branches?: Map<string, KeyTree>;
}

// An object used as a dictionary has ever new keys. These bound what that can cost.
const USES_BEFORE_COMPILING = 200;
const MAX_SHARED_KEYS = 128;
const MAX_COMPILATIONS = 500;
const MAX_TREE_NODES = 20_000;

let tree: KeyTree = {};
let treeNodes = 0;
/** By their keys as JSON. They outlive the tree, so no shape is compiled twice. */
const compiled = /* @__PURE__ */ new Map<string, Shape>();
let mayCompile = true;

export function hasShape(record: object, { keys }: Shape): boolean {
  let count = 0;
  for (const key in record) if (key !== keys[count++]) return false;
  return count === keys.length;
}

export function shapeOf(record: object): Shape {
  if (treeNodes > MAX_TREE_NODES) {
    tree = {};
    treeNodes = 0;
  }
  let node = tree;
  let count = 0;
  for (const key in record) {
    if (++count > MAX_SHARED_KEYS) return interpret(keysOf(record));
    node.branches ??= new Map();
    let branch = node.branches.get(key);
    if (!branch) {
      branch = {};
      node.branches.set(key, branch);
      treeNodes++;
    }
    node = branch;
  }
  node.shape ??= compiled.get(JSON.stringify(keysOf(record))) ?? interpret(keysOf(record));
  return node.shape;
}

/** By the same loop as `hasShape`, so that the two can never disagree. */
function keysOf(record: object): string[] {
  const keys: string[] = [];
  for (const key in record) keys.push(key);
  return keys;
}

/** A shape that loops over its keys, until it has been used enough to be worth compiling. */
function interpret(keys: string[]): Shape {
  let uses = 0;
  const countUse = () => {
    if (++uses === USES_BEFORE_COMPILING) compile(shape);
  };
  const shape: Shape = {
    keys,
    save(recording, index) {
      const entry = recording.entries[index];
      const record = entry.container as Fields;
      if (!hasShape(record, shape)) return index;
      let at = recording.reserve(entry, keys.length);
      for (const key in record) recording.set(at++, record[key]);
      countUse();
      return index + 1;
    },
    load(recording, index) {
      const entry = recording.entries[index];
      const record = entry.container as Fields;
      if (!hasShape(record, shape)) return index;
      let at = entry.start;
      for (const key in record) {
        const value = recording.get(at++);
        if (!Object.is(record[key], value)) record[key] = value;
      }
      return index + 1;
    },
    mirror(source, target, copy) {
      for (const key in source) target[key] = copy(source[key], target[key]);
      countUse();
    },
  };
  return shape;
}

/**
 * Unrolls the loops of `interpret`, so that the engine sees one key at each access and makes it a plain load or store.
 * The keys are passed as arguments and never enter the source.
 */
function compile(shape: Shape): void {
  const { keys } = shape;
  if (!mayCompile || compiled.size >= MAX_COMPILATIONS || keys.length > MAX_SHARED_KEYS) return;
  const eachKey = (code: string) => keys.map((_, index) => code.replaceAll("#", `${index}`)).join("");
  const eachEntry = (code: string) => `
    for(;i<r.entryCount;i++){
      const e=r.entries[i],o=e.container;
      if(e.shape!==shape)break;
      let c=0,v;
      for(const k in o)if(k!==keys[c++])return i;
      if(c!==${keys.length})break;
      ${code}
    }
    return i`;
  const save = eachKey('v=o[k#];if(typeof v=="number"&&v===v)n[p+#]=v;else r.setOther(p+#,v);');
  // `Math.max` is `asStored`, inlined.
  const load = eachKey("v=n[p+#];if(v===v)o[k#]=Math.max(v);else o[k#]=r.others[p+#];");
  const mirror = eachKey('v=o[k#];if(typeof v=="number")t[k#]=v;else t[k#]=copy(v,t[k#]);');
  // The serial number stops engines from sharing what they learn between shapes whose source is the same.
  // Writing without comparing is faster, but throws on a frozen object: the shape then goes back to its gentler loop.
  const source = `"use strict";${compiled.size};const gentle=shape.load;return{
    save(r,i){${eachEntry(`const p=r.reserve(e,${keys.length}),n=r.numbers;${save}`)}},
    load(r,i){try{${eachEntry(`const p=e.start,n=r.numbers;${load}`)}}catch{return(shape.load=gentle)(r,i)}},
    mirror(o,t,copy){let v;${mirror}}}`;
  try {
    Object.assign(shape, new Function(`shape,keys,${eachKey("k#,")}`, source)(shape, keys, ...keys));
    compiled.set(JSON.stringify(keys), shape);
  } catch {
    // Workers, and pages with a strict Content Security Policy, forbid it.
    mayCompile = false;
  }
}
