import fc from "fast-check";
import { Classes } from "../../core/state/index.ts";

export class Thing {
  static made = 0;
  constructor() {
    Thing.made++;
  }
  get double() {
    return 2 * this.x;
  }
  // An own field of this name must be defined, not assigned.
  set y(_) {
    throw new Error("A setter ran.");
  }
}
export class Ship extends Thing {}
/** As libraries wrote classes before the keyword: what is on the prototype is enumerable, and can be shadowed. */
export function Legacy() {}
Legacy.prototype.hp = 3;
Legacy.prototype.heal = () => {};
export const chase = () => {};

export const listed = { Thing, Ship, Legacy, chase };
export const classes = new Classes(listed);

const MAKERS = [
  () => ({}),
  () => [],
  () => new Map(),
  () => new Set(),
  () => Object.create(null),
  () => new Float32Array(2),
  () => new Date(0),
  () => new Array(3),
  ...[Thing, Ship, Legacy].map((Type) => () => new Type()),
];
const PLAIN_MAKERS = 8;
const KEYS = ["x", "y", "hp", "7", "__proto__"];
const NAMES = ["width", "set"];
const LEAVES = [0, -0, 1.5, NaN, "a", null, undefined, 5n, chase, Ship];
const PLAIN_LEAVES = 8;

/** One change to a graph: which object, what is done to it, under which key, and with which value. */
const edit = fc.record({ target: fc.nat(), action: fc.nat(9), key: fc.nat(), source: fc.nat(5), pick: fc.nat() });
export const building = fc.array(edit, { minLength: 10, maxLength: 60, size: "max" });
export const editing = fc.array(edit, { minLength: 1, maxLength: 6 });

function contentsOf(object) {
  if (object instanceof Map || object instanceof Set) return [...object.entries()];
  if (object instanceof Date) return [["time", object.getTime()]];
  return [...Object.entries(object), ...(Array.isArray(object) ? [["length", object.length]] : [])];
}

/** Without what a compiler decides: the order of an instance's fields, and whether one with no value exists. */
export const portableContentsOf = (object) =>
  object instanceof Thing || object instanceof Legacy
    ? contentsOf(object)
        .filter(([, value]) => value !== undefined)
        .sort(([a], [b]) => (a < b ? -1 : 1))
    : contentsOf(object);

/** The hash also leaves out a typed array's named properties. */
export const hashedContentsOf = (object) =>
  ArrayBuffer.isView(object) ? contentsOf(object).slice(0, object.length) : portableContentsOf(object);

function reach(root, contents) {
  const found = new Set([root]);
  for (const object of found)
    for (const part of contents(object).flat()) if (typeof part === "object" && part) found.add(part);
  return [...found];
}

/** Every object that can be reached, once each. */
export const objectsIn = (root) => reach(root, contentsOf);

/** Puts in leaves, new objects and references to old ones, and takes things out. */
export function applyEdits(root, edits, plain = false) {
  for (const { target, action, key, source, pick } of edits) {
    const all = objectsIn(root);
    const it = all[target % all.length];
    const leaf = LEAVES[pick % (plain ? PLAIN_LEAVES : LEAVES.length)];
    const make = MAKERS[pick % (plain ? PLAIN_MAKERS : MAKERS.length)];
    const value = source === 0 ? leaf : source < 3 ? all[pick % all.length] : make();
    const name = KEYS[key % KEYS.length];
    const isList = ArrayBuffer.isView(it) || Array.isArray(it);
    if (isList && action === 9) it[NAMES[key % 2]] = value;
    else if (isList && action === 8) delete it[NAMES[key % 2]];
    else if (ArrayBuffer.isView(it)) it[key % 2] = pick;
    else if (it instanceof Date) it.setTime(action === 0 ? NaN : pick);
    else if (isList && action === 7) key % 2 ? delete it[pick % 3] : Object.assign(it, { [pick % 9]: value });
    else if (isList) action === 0 ? it.shift() : it.splice(key % (it.length + 1), 0, value);
    else if (it instanceof Map || it instanceof Set) {
      if (action === 0) it.delete([...it.keys()][0]);
      else if (it instanceof Set) it.add(value);
      else it.set(action % 2 ? name : all[key % all.length], value);
    } else if (action === 0) delete it[name];
    else Object.defineProperty(it, name, { value, writable: true, enumerable: true, configurable: true });
  }
  return root;
}

/** All that a step can observe of a graph, sharing included, written without the code under test. */
export function describeGraph(root, contents = contentsOf) {
  const all = reach(root, contents);
  const show = (value) => {
    if (all.includes(value)) return `@${all.indexOf(value)}`;
    return Object.is(value, -0) ? "-0" : `${typeof value}:${typeof value === "function" ? value.name : value}`;
  };
  const typeOf = (object) => Object.getPrototypeOf(object)?.constructor.name;
  return all
    .map((object) => `${typeOf(object)}{${contents(object).map((pair) => pair.map(show).join("="))}}`)
    .join("\n");
}

export function hasCycle(object, ancestors = []) {
  if (typeof object !== "object" || !object) return false;
  const parts = new Set(contentsOf(object).flat());
  return ancestors.includes(object) || [...parts].some((part) => hasCycle(part, [...ancestors, object]));
}
