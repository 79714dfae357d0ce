import { describe, expect, test } from "vitest";
import { PHONE, photograph, press, sees, useDemo } from "../support/browser.ts";

const demo = useDemo("the knock-out game's page");

describe.skipIf(demo.missing)("sumo", () => {
  test("one press starts a match with 31 bots, the next visitor takes one over, and the fallen watch on", async () => {
    const first = await demo.open("/sumo/", { ...PHONE, fps: 15 });
    const second = await demo.open("/sumo/", { viewport: { width: 900, height: 600 }, fps: 15 });
    await second.getByLabel("Your name").fill("Visitor");
    await photograph(first, "sumo-front");
    await press(first, "Play now");
    await sees(first, "Stay on the floor!");
    await press(second, "Play now");
    await sees(second, "Round 1/3");
    await first.waitForFunction("client.state.people.filter(Boolean).length === 2");
    expect(await second.evaluate("client.room")).toBe(await first.evaluate("client.room"));
    expect(await first.evaluate("client.getSnapshot().seats.filter(({ bot }) => bot).length")).toBe(30);
    await first.waitForFunction("client.frame > 260");
    await photograph(first, "sumo-phone");
    await photograph(second, "sumo-desktop");

    await second.keyboard.down("ArrowLeft");
    await second.waitForFunction("client.state.wrestlers[client.seat].fallen > 30");
    await sees(second, /^(You fell off|.* pushed you off|You are out)/);
    const frame = await second.evaluate("client.frame");
    await second.waitForFunction((frame) => client.confirmedFrame > frame + 30, frame);
    await photograph(second, "sumo-out");
  });
});
