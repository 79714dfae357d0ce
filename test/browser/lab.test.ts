import { readFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import { readReplayFile } from "../../core/replay/file.ts";
import { PHONE, photograph, useDemo } from "../support/browser.ts";

const demo = useDemo("the lab");

/** Opens the lab, sees it run by itself, and then takes over its animation frames, so that no result hangs on speed. */
async function openLab(options = {}) {
  const page = await demo.open("/lab/", options);
  await page.locator(".graph b").first().filter({ hasText: /\d/ }).waitFor();
  await page.evaluate(
    () =>
      new Promise((resolve) => {
        let now = performance.now();
        window.requestAnimationFrame = (frame) => {
          window.draw = (ms) => {
            now += ms;
            frame(now);
          };
          resolve();
        };
      }),
  );
  const run = (ms) =>
    page.evaluate((total) => {
      for (let left = total; left > 0; left -= 250) window.draw(Math.min(left, 250));
    }, ms);
  await run(1);
  return {
    page,
    run,
    async press(name, ms = 1) {
      await page.getByRole("button", { name, exact: true }).dispatchEvent("click");
      await run(ms);
    },
    figures: async (title) =>
      (await page.locator(".graph", { hasText: title }).locator("b").allTextContents()).map(Number),
    caption: () => page.getByRole("status").textContent(),
    badges: () => page.locator(".badge").allTextContents(),
    rollbacks: async () =>
      (await page.locator(".facts").allTextContents()).map((text) => Number(/(\d+) rollback/.exec(text)[1])),
    picture: (seat) =>
      page
        .locator(".glass canvas")
        .nth(seat)
        .evaluate((canvas) => canvas.toDataURL()),
  };
}

describe.skipIf(demo.missing)("the lab", () => {
  test("each preset shows its effect", async () => {
    const lab = await openLab({ viewport: { width: 1280, height: 800 } });
    for (const part of await lab.page.locator(".graph, .lab button").all()) {
      const { y, height } = await part.boundingBox();
      expect(y + height).toBeLessThanOrEqual(800);
    }
    await lab.page.setViewportSize({ width: 1366, height: 650 });
    await lab.press("Bad Wi-Fi", 9000);
    for (const part of await lab.page.locator(".graph, .glass").all()) {
      const { y, height } = await part.boundingBox();
      expect(y + height).toBeLessThanOrEqual(650);
    }
    expect(await lab.page.locator(".facts").first().textContent()).toMatch(/stalls? hidden/);
    await photograph(lab.page, "lab-laptop");
    await lab.page.setViewportSize({ width: 480, height: 320 });
    await lab.press("Lockstep at 200 ms", 1250);
    expect(Math.max(...(await lab.figures("Speed")))).toBeLessThan(55);

    await lab.press("The same with rollback", 2000);
    expect(await lab.figures("Speed")).toEqual([100, 100]);
    expect(Math.min(...(await lab.rollbacks()))).toBeGreaterThan(0);

    await lab.press("One-sided rollback", 2000);
    expect(await lab.rollbacks()).toEqual([expect.toSatisfy((count) => count > 0), 0]);
    expect(await lab.figures("Frame advantage")).toEqual([expect.closeTo(6, 0), expect.closeTo(-6, 0)]);

    await lab.press("Pacing fixes it", 5500);
    expect(await lab.caption()).toBe("Pacing is on.");
    expect(Math.abs((await lab.figures("Frame advantage"))[0])).toBeLessThan(1);

    await lab.press("Pacing fixes it");
    await lab.page.getByRole("slider", { name: "Jitter" }).fill("2");
    await lab.run(3500);
    expect(await lab.page.locator(".presets [aria-pressed=true]").count()).toBe(0);
    expect(await lab.page.locator(".story").textContent()).toMatch(/^Your own settings/);
    expect(await lab.page.getByRole("switch", { name: "Pacing" }).isChecked()).toBe(false);

    await lab.press("A tab goes to sleep", 3000);
    expect([await lab.badges(), await lab.figures("Speed")]).toEqual([
      ["", "Tab asleep"],
      [100, 0],
    ]);
    await lab.run(2250);
    expect(await lab.caption()).toContain("has its seat back");

    await lab.press("A desync is caught", 2750);
    expect(await lab.badges()).toEqual(["", "Out of sync, unnoticed"]);
    await lab.run(1000);
    expect([await lab.badges(), await lab.caption()]).toEqual([["", ""], expect.stringContaining("Both rebuild")]);
    await lab.run(7000);
    expect(await lab.page.locator(".desync").textContent()).toMatch(/on frame \d+.*fighters\[\d\]\.x is \S+, not \S+/s);
    const [download] = await Promise.all([lab.page.waitForEvent("download"), lab.page.click(".desync a")]);
    expect(readReplayFile(await readFile(await download.path())).desync.sides).toHaveLength(2);
    const first = await lab.page.locator(".desync b").textContent();
    await lab.press("Desync B", 4000);
    expect(await lab.page.locator(".desync b").textContent()).not.toBe(first);
    await photograph(lab.page, "lab-desync");
  });

  test("on a phone, it fits, takes the dials and the visitor's keys, and steps through a rollback", async () => {
    const lab = await openLab(PHONE);
    const { page } = lab;
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
    await page.getByText("Desync B").scrollIntoViewIfNeeded();
    expect(await page.evaluate("scrollY")).toBeGreaterThan(PHONE.viewport.height);
    expect((await page.locator(".glass").last().boundingBox()).y).toBeGreaterThanOrEqual(0);
    await page.getByRole("slider", { name: "Input delay" }).fill("0");
    await page.getByRole("switch", { name: "Direct path" }).click();
    await lab.press("Play as A", 500);
    expect(await page.locator(".facts").first().textContent()).toMatch(/delay 0 ms.*direct path open/);
    expect(await page.getByText("Jump", { exact: true }).isVisible()).toBe(true);

    // A's bot has let go, so the only input of A's that B can get wrong is the visitor's.
    const [, before] = await lab.rollbacks();
    await lab.run(500);
    expect((await lab.rollbacks())[1]).toBe(before);
    await page.keyboard.down("KeyD");
    await lab.run(250);
    expect((await lab.rollbacks())[1]).toBe(before + 1);

    await page.keyboard.up("KeyD");
    await lab.press("Break at a rollback", 500);
    expect(await lab.caption()).toMatch(/^1 of \d+\. . has just learnt/);
    const seat = (await lab.badges()).indexOf("Wrong present");
    const wrong = await lab.picture(seat);
    await lab.press("Step");
    expect((await lab.badges())[seat]).toBe("Restored");
    expect(await lab.picture(seat)).not.toBe(wrong);
    await lab.press("Play");
    expect(await lab.badges()).toEqual(["", ""]);
    await lab.press("Lockstep", 250);
    expect(await page.locator(".facts").first().textContent()).toMatch(/lockstep$/);
  });
});
