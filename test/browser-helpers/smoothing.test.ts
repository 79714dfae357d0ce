import { expect, test } from "vitest";
import { createSmoother, lerp, lerpAngle } from "../../client-sdk/index.ts";

const TICK = 1000 / 60;
const SPEED = 5;

/** Renders at `hz` a thing that moves steadily, and that a rollback at 500 ms shifts by `shift`. */
function watch({ hz = 144, shift = 0, always = false, options = {} }) {
  const smoother = createSmoother(options);
  return Array.from({ length: hz }, (_, frame) => {
    const now = (frame * 1000) / hz;
    const tick = Math.floor(now / TICK);
    const alpha = now / TICK - tick;
    const x = tick * SPEED + (now >= 500 ? shift : 0);
    // The page's clock is a little off the client's.
    smoother.begin({ alpha, rolledBack: always || frame === hz / 2 }, now + (frame % 3));
    const drawn = smoother.place("thing", { x: x - SPEED, y: 0 }, { x, y: 0 }).x;
    return { drawn, error: drawn - lerp(x - SPEED, x, alpha) };
  });
}

const longestStride = (frames) => Math.max(...frames.slice(1).map(({ drawn }, index) => drawn - frames[index].drawn));

test.each([30, 60, 144])("at %i Hz, rollbacks that change nothing leave exact interpolation", (hz) => {
  for (const { error } of watch({ hz, always: true })) expect(error).toBeCloseTo(0);
});

test("a correction becomes a glide that ends where the thing truly is", () => {
  const frames = watch({ shift: 100 });
  expect(frames[72].error).toBeLessThan(-80);
  expect(longestStride(frames)).toBeLessThan(20);
  expect(frames.at(-1).error).toBeCloseTo(0, 0);
});

test("a glide takes as long on a slow display as on a fast one", () => {
  const after100ms = (hz) => watch({ hz, shift: 100 })[hz * 0.6 - 1].error;
  expect(Math.abs(after100ms(30) - after100ms(120))).toBeLessThan(2);
});

test("a correction or a tick's travel beyond the snap distance is shown at once", () => {
  expect(watch({ shift: 100, options: { snap: 50 } })[72].error).toBe(0);
  const smoother = createSmoother({ snap: 50 });
  smoother.begin({ alpha: 0.5 }, 0);
  expect(smoother.place(1, { x: 0, y: 0, z: 0 }, { x: 0, y: 0, z: 90 }).z).toBe(90);
});

test("a thing does not glide from where it was before a reset, or before it vanished", () => {
  const reappear = (between) => {
    const smoother = createSmoother();
    smoother.begin({ alpha: 0 }, 0);
    smoother.place(1, undefined, { x: 0, y: 0 });
    between(smoother);
    smoother.begin({ alpha: 0, rolledBack: true }, 16);
    return smoother.place(1, undefined, { x: 100, y: 0 }).x;
  };
  expect(reappear(() => {})).toBeLessThan(50);
  expect(reappear((smoother) => smoother.reset())).toBe(100);
  expect(reappear((smoother) => smoother.begin({ alpha: 0 }, 8))).toBe(100);
});

test("a half-life of nothing is refused", () => {
  expect(() => createSmoother({ halfLife: 0 })).toThrow(expect.objectContaining({ code: "bad_option" }));
});

test("angles turn the short way round", () => {
  expect(lerpAngle(0.1, 2 * Math.PI - 0.3, 0.5)).toBeCloseTo(-0.1);
  expect(lerpAngle(1, 2, 0.25)).toBe(1.25);
});
