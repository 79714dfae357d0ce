import { describe, expect, test } from "vitest";
import { PHONE, photograph, press, sees, useDemo } from "../support/browser.ts";

const demo = useDemo("the knock-out game's page");

describe.skipIf(demo.missing)("sumo", () => {
  test("one press starts a match with 31 bots, the next visitor takes one over, and the fallen watch on", async () => {
    const first = await demo.open("/sumo/", { ...PHONE, fps: 15 });
    const second = await demo.open("/sumo/", { viewport: { width: 900, height: 600 }, fps: 15 });
    await second.getByLabel("Your name").fill("Visitor");
    await photograph(first, "sumo-front");
    await sees(first, "1 for each rival you outlast");
    await first.evaluate(() => {
      const { start } = AudioBufferSourceNode.prototype;
      window.sounds = new Set();
      AudioBufferSourceNode.prototype.start = function (...values) {
        sounds.add(this.buffer);
        start.apply(this, values);
      };
    });
    await press(first, "Play now");
    await sees(first, "Stay on the floor!");
    await first.waitForFunction("client.state.countdown === 0");
    await press(second, "Play now");
    await sees(second, "You are the gold one, and safe for a moment. Arrows move");
    await photograph(second, "sumo-newcomer");
    await sees(second, "Round 1/3");
    await first.waitForFunction("client.state.people.filter(Boolean).length === 2");
    expect(await second.evaluate("client.room")).toBe(await first.evaluate("client.room"));
    expect(await first.evaluate("client.getSnapshot().seats.filter(({ bot }) => bot).length")).toBe(30);
    await first.waitForFunction("client.frame > 260");
    await first.waitForFunction("sounds.size >= 3");
    await photograph(first, "sumo-phone");
    await photograph(second, "sumo-desktop");

    await second.keyboard.down("ArrowLeft");
    await second.waitForFunction("client.state.wrestlers[client.seat].fallen > 30");
    await sees(second, /^(You fell off|.* pushed you off|You are out)/);
    const frame = await second.evaluate("client.frame");
    await second.waitForFunction((frame) => client.confirmedFrame > frame + 30, frame);
    await photograph(second, "sumo-out");
  });

  test("a match ends on its final scores, and a rematch brings the floor back", { timeout: 300_000 }, async () => {
    const page = await demo.open("/sumo/", { ...PHONE, fps: 15 });
    await press(page, "Play with friends");
    await press(page, "Ready");
    await sees(page, "Round 1/3");
    // Once the only person has walked off, the floor hurries.
    await page.keyboard.down("ArrowLeft");
    for (const heading of ["Round 2/3", "Round 3/3", "Final scores"]) await sees(page, heading);
    await page.keyboard.up("ArrowLeft");
    await sees(page, /is champion|share the title/);
    await page.getByRole("button", { name: "Rematch" }).click({ trial: true });
    await photograph(page, "sumo-end");
    expect(await page.locator(".confetti i").first().isVisible()).toBe(true);

    const scores = await page.evaluate("client.state.scores");
    const winner = scores.indexOf(Math.max(...scores));
    const cellsOf = (row) => page.locator(`.leaders ${row} td`).allTextContents();
    expect(await cellsOf("tr:first-child")).toEqual(["1.", `Bot ${winner + 1}`, `${scores[winner]}`]);
    const place = 1 + scores.filter((score) => score > scores[0]).length;
    expect(await cellsOf(".you")).toEqual([`${place}.`, "You", `${scores[0]}`]);
    expect([await page.getByText("won the round").count(), await page.getByText("Shove").isVisible()]).toEqual([
      0,
      false,
    ]);

    await page.evaluate("client.state.scores.fill(7, 0, 3).fill(1, 3)");
    await expect
      .poll(() => page.locator(".leaders td:first-child").allTextContents())
      .toEqual(["1.", "1.", "1.", "4.", "4."]);

    await press(page, "Rematch");
    await sees(page, "Round 1/3");
    await sees(page, "Shove");
    await page.getByRole("img", { name: "The floor" }).waitFor();
  });
});
