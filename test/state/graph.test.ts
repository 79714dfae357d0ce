import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { NO_CLASSES } from "../../core/state/classes.ts";
import {
  Classes,
  checkState,
  constant,
  decodeState,
  encodeState,
  hashState,
  StateSave,
} from "../../core/state/index.ts";
import { diffStates } from "../../devtools/sync-test/diff.ts";
import { digestOf, errorOf } from "./arbitrary.ts";
import {
  applyEdits,
  building,
  classes,
  describeGraph,
  editing,
  hasCycle,
  hashedContentsOf,
  objectsIn,
  portableContentsOf,
  Ship,
  Thing,
} from "./graphs.ts";

const GRAPH = { classes, hashesSharing: true };
const BY_VALUE = { classes: NO_CLASSES, hashesSharing: false };
const numRuns = Number(process.env.PROPERTY_RUNS ?? 150);
const seed = Number(process.env.PROPERTY_SEED ?? 11);

const hashOfSave = (storage, format) => hashState(digestOf(storage, format.hashesSharing), format.classes);
const hashOf = (state, format = GRAPH) => hashOfSave(new StateSave(format.classes).capture(state), format);
const roundTrip = (state) => decodeState(encodeState(state, classes), classes);

describe.each([
  ["with classes", GRAPH, false],
  ["of plain data, in a match that 0.1 stored", BY_VALUE, true],
])("random graphs %s", (_, format, plain) => {
  test("reused saves restore them in place, and copy and hash them as new saves do", () => {
    const rounds = fc.array(fc.tuple(editing, fc.nat(2), fc.boolean()), { minLength: 6, maxLength: 12 });
    const seen = { undone: 0, cycles: 0, holes: 0, names: 0, typedNames: 0, dates: 0 };
    fc.assert(
      fc.property(building, rounds, (first, list) => {
        const state = applyEdits({}, first, plain);
        const saveTo = (storage) => ({
          storage: storage.capture(state),
          text: describeGraph(state),
          objects: objectsIn(state),
          hash: hashOf(state, format),
        });
        const saves = [0, 1, 2].map(() => saveTo(new StateSave(format.classes)));
        for (const [edits, slot, record] of list) {
          const { storage, text, objects, hash } = saves[slot];
          const live = describeGraph(applyEdits(state, edits, plain));
          expect(describeGraph(storage.copy)).toBe(text);
          const copies = objectsIn(storage.copy);
          expect(copies.some((copy) => [...objects, ...objectsIn(state)].includes(copy))).toBe(false);
          expect(hashOfSave(storage, format)).toBe(hash);
          if (record) saves[slot] = saveTo(storage);
          else {
            expect(storage.restore()).toBe(state);
            expect(describeGraph(state)).toBe(text);
            expect(objectsIn(state).every((object, index) => object === objects[index])).toBe(true);
            seen.undone += Number(live !== text);
          }
        }
        seen.cycles += Number(hasCycle(state));
        for (const object of objectsIn(state)) {
          if (Array.isArray(object) && object.findIndex((_, at) => !(at in object)) >= 0) seen.holes++;
          if (Object.hasOwn(object, "width")) seen[Array.isArray(object) ? "names" : "typedNames"]++;
          if (object instanceof Date) seen.dates++;
        }
      }),
      { seed, numRuns },
    );
    expect(seen.undone).toBeGreaterThan(numRuns);
    expect(seen.cycles).toBeGreaterThan(numRuns / 4);
    expect(Math.min(seen.holes, seen.names, seen.typedNames, seen.dates)).toBeGreaterThan(numRuns / 20);
  });

  test("a restore undoes freezing, whatever was frozen before the save or after it", () => {
    const picks = fc.array(fc.nat(), { minLength: 1, maxLength: 4 });
    fc.assert(
      fc.property(building, editing, picks, picks, (first, edits, early, late) => {
        const state = applyEdits({}, first, plain);
        const freeze = (chosen) => {
          const objects = objectsIn(state).filter((object) => !ArrayBuffer.isView(object));
          for (const pick of chosen) Object.freeze(objects[pick % objects.length]);
        };
        const describe = (root) => describeGraph(root) + objectsIn(root).map(Object.isExtensible);
        freeze(early);
        const [storage, before] = [new StateSave(format.classes).capture(state), describe(state)];
        errorOf(() => applyEdits(state, edits, plain));
        freeze(late);
        expect(describe(storage.restore())).toBe(before);
      }),
      { seed, numRuns },
    );
  });

  test("they survive their encoding, with their hash, and no constructor runs", () => {
    fc.assert(
      fc.property(building, (edits) => {
        const state = applyEdits({}, edits, plain);
        const made = Thing.made;
        const decoded = roundTrip(state);
        checkState(decoded, classes);
        expect(Thing.made).toBe(made);
        expect(describeGraph(decoded)).toBe(describeGraph(state));
        expect(hashOf(decoded, format)).toBe(hashOf(state, format));
      }),
      { seed, numRuns },
    );
  });
});

test("the hash and the diff notice exactly the changes to a graph that a step could, whatever compiled it", () => {
  const outcomes = new Set();
  fc.assert(
    fc.property(building, editing, (first, edits) => {
      const [before, after] = [applyEdits({}, first), applyEdits({}, [...first, ...edits])];
      const same = describeGraph(before, portableContentsOf) === describeGraph(after, portableContentsOf);
      outcomes.add(same);
      const hashesSame = describeGraph(before, hashedContentsOf) === describeGraph(after, hashedContentsOf);
      expect(hashOf(before) === hashOf(after)).toBe(hashesSame);
      expect(diffStates(before, after).length === 0).toBe(same);
    }),
    { seed, numRuns: 2 * numRuns },
  );
  expect(outcomes.size).toBe(2);
});

test("damaged bytes of a graph are refused as malformed, or decode to a state that can be saved", () => {
  const outcomes = { refused: 0, decoded: 0 };
  fc.assert(
    fc.property(building, fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 10 }), (edits, damages) => {
      const whole = encodeState(applyEdits({}, edits), classes);
      for (const [at, byte] of damages) {
        const bytes = whole.with(at % whole.length, byte);
        const error = errorOf(() => decodeState(bytes, classes));
        outcomes[error ? "refused" : "decoded"]++;
        if (error) expect(error).toMatchObject({ code: "bad_message" });
        else expect(hashOf(roundTrip(decodeState(bytes, classes)))).toBe(hashOf(decodeState(bytes, classes)));
      }
    }),
    { seed, numRuns },
  );
  expect(Math.min(outcomes.refused, outcomes.decoded)).toBeGreaterThan(200);
});

test("sharing is part of the hash, but for a plain tree in a match that 0.1 stored", () => {
  const hero = { at: [1, 2] };
  const [shared, apart] = [hero, structuredClone(hero)].map((target) => ({ heroes: [hero], target }));
  expect(hashOf(shared)).not.toBe(hashOf(apart));
  // The number is what the first release gives for both.
  expect([hashOf(shared, BY_VALUE), hashOf(apart, BY_VALUE), hashOf(apart)]).toEqual(Array(3).fill(3032927309));
  expect(diffStates(shared, apart)[0]).toEqual({
    path: "state.heroes[0] (first seen at)",
    a: "state.target",
    b: "state.heroes[0]",
  });
});

test("named properties leave the hashes of a match that 0.1 stored as they were", () => {
  const named = (array) => Object.assign(array, { origin: { x: 1 } });
  const [bare, dressed] = [(array) => array, named].map((dress) => [dress([1, [2]]), dress(new Uint8Array(2))]);
  expect([hashOf(dressed, BY_VALUE), hashState(dressed)]).toEqual([hashOf(bare), hashOf(bare)]);
  expect(hashOf(dressed)).not.toBe(hashOf(bare));
});

test("bytes make only the classes that the reader lists, under whatever name the code has", () => {
  const bytes = encodeState({ ship: Object.assign(new Ship(), { x: 2 }) }, classes);
  class Minified extends Thing {}
  const { ship } = decodeState(bytes, new Classes({ Ship: Minified }));
  expect([ship instanceof Minified, ship.double]).toEqual([true, 4]);
  for (const listed of [{}, { Thing }, { Ship: Date }, { Ship: () => {} }]) {
    expect(errorOf(() => decodeState(bytes, new Classes(listed)))).toMatchObject({ code: "bad_message" });
  }
});

test.each([GRAPH, BY_VALUE])("a chain of 50,000 objects overflows no stack", (format) => {
  const chain = () => Array.from({ length: 50_000 }).reduce((next) => ({ next }), { end: 1 });
  const state = chain();
  const storage = new StateSave(format.classes).capture(state);
  checkState(state);
  const copies = [storage.copy, storage.restore(), roundTrip(state)];
  expect(copies.map((copy) => hashOf(copy, format))).toEqual(Array(3).fill(hashState(constant(chain()))));
  objectsIn(copies[0]).at(-1).end = 2;
  expect(diffStates(state, copies[0])).toEqual([
    { path: expect.stringMatching(/^state(\.next){12}….*\.end$/), a: 1, b: 2 },
  ]);
});

test("a few bytes that stand for a huge tree cost no more than their objects", () => {
  const doubling = Array.from({ length: 60 }).reduce((inner) => [inner, inner], [0]);
  const repeated = Array(10_000).fill(new Uint8Array(1 << 20));
  for (const [state, size] of [
    [doubling, 121],
    [repeated, 10_000 + (1 << 15)],
  ]) {
    const storage = new StateSave().capture(roundTrip(state));
    expect(storage.size).toBe(size);
    expect(hashOfSave(storage, BY_VALUE)).toBe(hashState(state));
  }
});

test("a constant may hold cycles and instances, and hashes the same whichever part is met first", () => {
  const map = () => {
    const [a, b] = ["a", "b"].map((name) => Object.assign(new Ship(), { name, links: [] }));
    a.links.push(b);
    b.links.push(a);
    return constant([a, b]);
  };
  const [one, other] = [map(), map()];
  hashOf({ at: other[1] });
  expect(hashOf({ at: one[0] })).toBe(hashOf({ at: other[0] }));
  expect(hashOf({ at: one[0] })).not.toBe(hashOf({ at: one[1] }));
  expect(hashOf(roundTrip({ at: one[0] }))).toBe(hashOf({ at: one[0] }));
  expect(new StateSave(classes).capture({ at: one[0] }).size).toBe(1);
});

test("a state made in another realm is the same state", () => {
  const source = "({ list: [1, { x: 2 }], map: new Map([[1, new Set([2])]]), heat: Float32Array.of(NaN, 1) })";
  const [foreign, native] = [runInNewContext(source), new Function(`return ${source}`)()];
  expect(foreign instanceof Object).toBe(false);
  checkState(foreign);
  expect(encodeState(foreign)).toEqual(encodeState(native));
  const storage = new StateSave().capture(foreign);
  foreign.list.pop().x = foreign.heat[1] = 7;
  foreign.map.clear();
  expect(diffStates(storage.restore(), native)).toEqual([]);
  expect([hashOf(foreign), hashState(constant(foreign))]).toEqual([hashOf(native), hashOf(native)]);
});
