import fc from "fast-check";
import { hashSave } from "../../core/state/index.ts";

const key = fc.constantFrom("x", "y", "hp", "0", "7", "__proto__", "constructor", "toString", "", '"];throw 1//', "#");

const primitive = fc.oneof(
  fc.constantFrom(0, -0, NaN, Infinity, -Infinity, 2 ** 31, -(2 ** 31), undefined, null, true, false, "\ud800", "1"),
  fc.integer(),
  fc.double(),
  fc.string({ unit: "binary", maxLength: 4 }),
  fc.bigInt(),
);

const small = { maxLength: 4 };

const define = (target, name, value) =>
  Object.defineProperty(target, name, { value, writable: true, enumerable: true, configurable: true });

const fill = (target, entries) => entries.reduce((record, [name, value]) => define(record, name, value), target);

/** Makers, not values: the tests mutate what they make, and fast-check reuses what it generates. */
const { maker } = fc.letrec((tie) => {
  const list = fc.array(tie("maker"), small);
  const entries = (keys) => fc.array(fc.tuple(keys, tie("maker")), small);
  const made = (pairs) => pairs.map(([name, make]) => [name, make()]);
  return {
    maker: fc.oneof(
      { maxDepth: 3 },
      { weight: 2, arbitrary: primitive.map((value) => () => value) },
      { weight: 3, arbitrary: entries(key).map((pairs) => () => fill({}, made(pairs))) },
      entries(key).map((pairs) => () => fill(Object.create(null), made(pairs))),
      list.map((makers) => () => makers.map((make) => make())),
      list.map((makers) => () => new Set(makers.map((make) => make()))),
      entries(primitive).map((pairs) => () => new Map(made(pairs))),
      fc.tuple(fc.constantFrom(Float32Array, Float64Array, Uint8Array, Int16Array), fc.array(fc.double(), small)).map(
        ([Type, values]) =>
          () =>
            Type.from(values),
      ),
    ),
  };
});

export const stateMaker = fc.tuple(maker, maker).map(([a, b]) => () => ({ a: a(), b: b(), list: [a(), a()] }));

export const changes = fc.array(
  fc.record({ target: fc.nat(), action: fc.nat(3), key, make: maker, number: fc.double() }),
  { minLength: 1, maxLength: 6 },
);

const childrenOf = (value) =>
  value instanceof Map || value instanceof Set ? [...value.values()] : Object.values(value);

export const containersIn = (value) =>
  typeof value === "object" && value ? [value, ...childrenOf(value).flatMap(containersIn)] : [];

/** Sets, deletes, reorders and moves things, as a step might. */
export function applyChanges(state, list) {
  for (const { target, action, key, make, number } of list) {
    const all = containersIn(state);
    const it = all[target % all.length];
    if (ArrayBuffer.isView(it)) it[action] = number;
    else if (Array.isArray(it))
      [() => it.push(make()), () => it.shift(), () => it.reverse(), () => it.fill(number)][action]();
    else if (it instanceof Map || it instanceof Set) {
      const put = (name, value) => (it instanceof Map ? it.set(name, value) : it.add(name));
      const [first = [key, 1]] = it.entries();
      if (action < 2) it.delete(first[0]);
      if (action === 1) put(...first);
      if (action > 1) put(action === 2 ? key : first[0], make());
    } else {
      const [[name, value] = [key, 1]] = Object.entries(it);
      if (action < 2) delete it[name];
      if (action === 1) define(it, name, value);
      if (action > 1) define(it, action === 2 ? key : name, action === 2 ? make() : number);
    }
  }
}

/** Everything that a step can observe of a tree, written without the code under test. */
export function describeExactly(value) {
  if (typeof value !== "object" || !value) return Object.is(value, -0) ? "-0" : `${typeof value}:${escape(value)}`;
  const entries = value instanceof Map || value instanceof Set ? [...value.entries()] : Object.entries(value);
  const type = Object.getPrototypeOf(value)?.constructor.name;
  return `${type}${Array.isArray(value) ? value.length : ""}{${entries.map((entry) => entry.map(describeExactly))}}`;
}

export function errorOf(action) {
  try {
    action();
  } catch (error) {
    return error;
  }
}

/** Runs a save's hash to its end. */
export function digestOf(save, hashesSharing = true) {
  const hashing = hashSave(save, { sharing: hashesSharing, names: hashesSharing });
  for (;;) {
    const { done, value } = hashing.next();
    if (done) return value;
  }
}
