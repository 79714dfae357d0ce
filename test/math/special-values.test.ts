import { expect, test } from "vitest";
import { bundleOf } from "../../bench/bundle-of.ts";
import { math } from "../../client-sdk/index.ts";
import { MATH_NAMES } from "./arguments.ts";

const SPECIAL = [0, 0.5, 1, 2, 3, 710, 1e-200, 1e200, Number.MIN_VALUE, Number.MAX_VALUE, Infinity, NaN].flatMap(
  (x) => [x, -x],
);

test.for(MATH_NAMES)("%s gives zeros, infinities and NaN where the standard does", (name) => {
  const cases = SPECIAL.flatMap((a) => (Math[name].length === 2 ? SPECIAL.map((b) => [a, b]) : [[a]]));
  for (const values of cases) {
    const [ours, native] = [math[name](...values), Math[name](...values)];
    if (native === 0 || !Number.isFinite(native)) expect(ours, `${name}(${values})`).toBe(native);
    else expect(ours / native, `${name}(${values})`).toBeCloseTo(1, 14);
  }
});

test("results that can be exact are", () => {
  for (let n = 1; n <= 22; n++) {
    expect(math.pow(10, n)).toBe(Number(`1e${n}`));
    expect(math.pow(-3, n)).toBe(Number((-3n) ** BigInt(n)));
    expect(math.pow(n * n, 0.5)).toBe(n);
    expect(math.log10(Number(`1e${n}`))).toBe(n);
    expect(math.log2(1 << n)).toBe(n);
    expect(math.cbrt(-n * n * n)).toBe(-n);
    expect(math.hypot(2 * n, 3 * n, 6 * n)).toBe(7 * n);
  }
  expect([math.sin(Math.PI / 2), math.cos(Math.PI), math.exp(1), math.log(Math.E)]).toEqual([1, -1, Math.E, 1]);
  expect([math.atan2(1, 1), math.atan2(1, 0), math.acos(-1)]).toEqual([Math.PI / 4, Math.PI / 2, Math.PI]);
  expect(math.hypot()).toBe(0);
});

test("a game that does not use math does not carry it", async () => {
  expect((await bundleOf("math")).files).toContain("core/math/trig.ts");
  const { files } = await bundleOf("defineGame");
  expect(files.filter((file) => file.startsWith("core/math"))).toEqual(["core/math/exact-math.ts"]);
});
