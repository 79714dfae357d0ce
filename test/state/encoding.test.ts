import fc from "fast-check";
import { expect, test } from "vitest";
import { checkState, constant, decodeState, encodeState, hashState } from "../../core/state/index.ts";
import { describeExactly, errorOf, stateMaker } from "./arbitrary.ts";

const roundTrip = (state) => decodeState(encodeState(state));
const MALFORMED = { name: "RollroomError", code: "bad_message" };
const ARRAY_HEAD = encodeState([])[0];

test("every state survives its encoding exactly", () => {
  fc.assert(
    fc.property(stateMaker, (make) => {
      expect(describeExactly(roundTrip(make()))).toBe(describeExactly(make()));
    }),
    { seed: 6, numRuns: 400 },
  );
});

test("shared objects stay shared, and a constant is sent once and stays one", () => {
  const level = constant({ tiles: new Uint8Array(1000), spawn: { x: 1 } });
  const hero = { hp: 1 };
  const bytes = encodeState({ fixed: [level.spawn, level, level], a: hero, b: hero });
  const { fixed, a, b } = decodeState(bytes);
  expect(bytes.length).toBeLessThan(1100);
  expect(a).toBe(b);
  expect(fixed[0]).toBe(fixed[2].spawn);
  expect([fixed[0], fixed[1], a].map(Object.isFrozen)).toEqual([true, true, false]);
  expect(errorOf(() => checkState(fixed))).toBeUndefined();
});

test("a view is sent without the rest of its buffer, and a decoded one owns its memory", () => {
  const bytes = Buffer.from(encodeState([Buffer.from([1, 2]), Int16Array.of(1, 2, 3).subarray(1)]));
  const decoded = decodeState(bytes);
  bytes.fill(0);
  expect(decoded).toEqual([Uint8Array.of(1, 2), Int16Array.of(2, 3)]);
});

test("a __proto__ key is only a key", () => {
  const decoded = roundTrip(JSON.parse('{"__proto__":{"admin":true}}'));
  expect(Object.keys(decoded)).toEqual(["__proto__"]);
  expect([decoded.admin, {}.admin]).toEqual([undefined, undefined]);
});

test("damaged bytes are refused as malformed, or decode to a usable state", () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 3 });
  const outcomes = { refused: 0, decoded: 0 };
  fc.assert(
    fc.property(stateMaker, fc.array(damage, { minLength: 20, maxLength: 20 }), fc.nat(), (make, damages, cut) => {
      const whole = encodeState(make());
      expect(errorOf(() => decodeState(whole.subarray(0, cut % whole.length)))).toMatchObject(MALFORMED);
      for (const edits of damages) {
        const bytes = whole.slice();
        for (const [at, byte] of edits) bytes[at % bytes.length] = byte;
        const error = errorOf(() => decodeState(bytes));
        outcomes[error ? "refused" : "decoded"]++;
        if (error) expect(error).toMatchObject(MALFORMED);
        else expect(hashState(roundTrip(decodeState(bytes)))).toBe(hashState(decodeState(bytes)));
      }
    }),
    { seed: 7, numRuns: 300 },
  );
  expect(Math.min(outcomes.refused, outcomes.decoded)).toBeGreaterThan(200);
  expect(Object.keys(Object.prototype)).toEqual([]);
});

test("small messages cannot stand for endless work", () => {
  const messages = {
    repeatedText: encodeState(Array(10_000).fill("x".repeat(10_000))),
    unfinished: Uint8Array.from({ length: 100_000 }, (_, index) => (index % 2 ? 1 : ARRAY_HEAD)),
    long: Uint8Array.of(ARRAY_HEAD, 255, 255, 255, 255, 15),
    trailing: Uint8Array.of(ARRAY_HEAD, 0, 0),
  };
  for (const [name, bytes] of Object.entries(messages)) {
    expect(
      errorOf(() => decodeState(bytes)),
      name,
    ).toMatchObject(MALFORMED);
  }
});
