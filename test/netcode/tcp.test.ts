import { expect, test } from "vitest";
import { SeededRandom } from "../../core/game/random.ts";
import { range } from "../../core/numbers.ts";
import { percentile } from "../../devtools/load/percentile.ts";
import { Path, Pipe } from "../../devtools/simulator/network.ts";
import { Timeline } from "../../devtools/simulator/timeline.ts";

/** A bare relay with 25 ms legs: ten changes a second, a heartbeat after 100 ms, and every message on every socket. */
function journeys(sockets, conditions) {
  const timeline = new Timeline();
  const random = new SeededRandom(1);
  const [up, down] = range(2).map(() => {
    const path = new Path(timeline, random, { latency: 25, ...conditions });
    const pipes = range(sockets).map(() => new Pipe(path));
    return (arrive) => {
      let hasArrived = false;
      const once = () => {
        if (!hasArrived) arrive();
        hasArrived = true;
      };
      for (const pipe of pipes) pipe.carry(10, once);
    };
  });
  const times = [];
  for (let tick = 0, sentAt = 0; tick < 60_000; tick++) {
    timeline.runUntil((tick * 1000) / 60);
    const { now } = timeline;
    const isChange = random.chance(1 / 6);
    if (!isChange && now - sentAt < 99) continue;
    sentAt = now;
    up(() => down(() => isChange && times.push(timeline.now - now)));
  }
  return times;
}

// The last column is the 99th percentile of the same relay's journeys over Linux's own TCP, in milliseconds.
test.each([
  [1, { loss: 0.01 }, 211],
  [1, { loss: 0.03 }, 218],
  [1, { loss: 0.02, lossBurstMs: 60 }, 223],
  [2, { loss: 0.01 }, 56],
  [2, { loss: 0.03 }, 59],
  [2, { loss: 0.02, lossBurstMs: 60 }, 215],
])("%i sockets with %j stall within a quarter of as long as the kernel's", (sockets, conditions, kernel) => {
  const simulated = percentile(journeys(sockets, conditions), 0.99);
  expect(Math.abs(simulated / kernel - 1), `${simulated} ms`).toBeLessThan(0.25);
});

test("a lone packet that is lost waits for the timeout, which doubles", () => {
  const timeline = new Timeline();
  const conditions = { latency: 25, loss: 1 };
  let arrivedAt: number | undefined;
  new Pipe(new Path(timeline, new SeededRandom(1), conditions)).carry(10, () => (arrivedAt = timeline.now));
  timeline.runUntil(300);
  conditions.loss = 0;
  timeline.runUntil(5000);
  expect(arrivedAt).toBe(250 + 500 + 25);
});
