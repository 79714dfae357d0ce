import { describe, expect, test } from "vitest";
import { usePages } from "../browser-helpers/pages.ts";

const { open, missing } = usePages(
  "the brawler's view",
  `export * from "./demo/brawler/view/index.ts";
   export * from "./demo/brawler/bot.ts";
   export * from "./test/brawler/arena.ts";`,
);

/** A page with a view on a clock that stands still. `picture(ms)` moves the clock on and gives what is drawn. */
async function openView(options?) {
  const page = await open('<canvas style="width:320px;height:180px"></canvas>', options);
  await page.evaluate(() => {
    const canvas = document.querySelector("canvas");
    let now = 0;
    window.arena = faceOff(200);
    window.makeView = (options) => {
      now = 0;
      window.view = createView(canvas, { muted: true, now: () => now, ...options });
    };
    window.picture = (ms = 0) => {
      now += ms;
      view.render(arena.state);
      return canvas.toDataURL();
    };
    const data = { seat: 1, by: 0, x: 0, y: -40, damage: 14, vx: 0, vy: 0 };
    window.hit = (id, age = 0) => ({ id, type: "hit", data, frame: 0, age });
  });
  return page;
}

describe.skipIf(missing)("the view", () => {
  test("draws a whole match and all its effects, without touching the state", async () => {
    const page = await openView();
    const { types, untouched } = await page.evaluate(() => {
      const arena = new Arena({ players: [{}, {}, {}, {}], options: { stocks: 2 } });
      const bots = [0, 1, 2, 3].map((seat) => createBot(seat, 1));
      const types = new Set();
      let [id, untouched] = [0, true];
      const view = createView(document.querySelector("canvas"), { muted: true, now: () => arena.world.frame * 16 });
      while (!arena.result) {
        arena.step(bots.map((bot) => bot(arena.state)));
        for (const { type, ...data } of arena.effects.splice(0)) {
          types.add(type);
          view.effect({ id: id++, type, data, frame: 0, age: 0 });
        }
        if (arena.world.frame % 37 !== 0) continue;
        const before = JSON.stringify(arena.state);
        view.render(arena.state, { alpha: 0.5, rolledBack: true });
        untouched &&= before === JSON.stringify(arena.state);
      }
      return { types: [...types], untouched };
    });
    expect(types).toEqual(expect.arrayContaining(["count", "hit", "blocked", "knockout", "respawn", "finish"]));
    expect(untouched).toBe(true);
  });

  test("starts a late spark part-way, and fades a cancelled one", async () => {
    const page = await openView({ reducedMotion: "reduce" });
    const [none, prompt, late, cancelled] = await page.evaluate(() => {
      const scenes = [
        () => picture(125),
        () => [view.effect(hit(1)), picture(125)][1],
        () => [picture(125), view.effect(hit(1, 0.125)), picture()][2],
        () => [view.effect(hit(1)), view.cancel(hit(1)), picture(125)][2],
      ];
      return scenes.map((scene) => [makeView(), scene()][1]);
    });
    expect([prompt === none, late === prompt, cancelled === none]).toEqual([false, true, true]);
  });

  test("holds the camera and the scenery still when the visitor asks for reduced motion", async () => {
    const page = await openView();
    const moves = () =>
      page.evaluate(() => {
        makeView();
        for (const fighter of arena.fighters) fighter.action = "out";
        const before = picture();
        view.effect({ ...hit(1, 5), data: { ...hit(1).data, vx: 30 } });
        return before !== picture(50);
      });
    expect(await moves()).toBe(true);
    await page.emulateMedia({ reducedMotion: "reduce" });
    expect(await moves()).toBe(false);
  });

  test("sounds an effect once, part-way if late, fades it if cancelled, and is silent when muted", async () => {
    const page = await openView();
    await page.evaluate(() => {
      window.calls = [];
      const { start, stop } = AudioBufferSourceNode.prototype;
      AudioBufferSourceNode.prototype.start = function (when, offset) {
        calls.push({ offset, audible: this.buffer.getChannelData(0).some((sample) => sample > 0.1) });
        start.call(this, when, offset);
      };
      AudioBufferSourceNode.prototype.stop = function (when) {
        calls.push({ fades: when > this.context.currentTime });
        stop.call(this, when);
      };
      makeView({ muted: false });
    });
    await page.click("canvas");
    // Sound begins a moment after the gesture that allows it.
    await page.waitForFunction("view.effect(hit(0)), calls.length > 0");
    const calls = await page.evaluate(() => {
      view.reset();
      calls.length = 0;
      for (const effect of [hit(1, 0.1), hit(1, 0.1), hit(2, 3)]) view.effect(effect);
      view.cancel(hit(1));
      view.setMuted(true);
      view.effect(hit(3));
      return calls;
    });
    expect(calls).toEqual([{ offset: 0.1, audible: true }, { fades: true }]);
  });
});
