import { describe, expect, test } from "vitest";
import { usePages } from "./pages.ts";

const { open, missing } = usePages(
  "the browser helpers",
  `export * from "./client-sdk/index.ts";
   export * from "./demo/brawler/controls.ts";`,
);

const active = (input) => Object.fromEntries(Object.entries(input).filter(([, value]) => value));

async function openSolo(html?, options?) {
  const page = await open(html, options);
  await page.evaluate("window.controls = soloControls()");
  return { page, read: async () => active(await page.evaluate("controls.read()")) };
}

const hideTab = (page) =>
  page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });

describe.skipIf(missing)("a keyboard", () => {
  test("counts a tap between two reads once, and a second tap apart from the first", async () => {
    const { page, read } = await openSolo();
    await page.keyboard.press("KeyJ");
    expect([await read(), await read()]).toEqual([{ light: true }, {}]);
    await page.keyboard.press("KeyJ");
    expect(await read()).toEqual({ light: true });
    await page.keyboard.press("KeyJ");
    expect([await read(), await read(), await read()]).toEqual([{}, { light: true }, {}]);
  });

  test("holds a key through auto-repeat, and goes neutral when focus is lost while it is held", async () => {
    const { page, read } = await openSolo("<iframe></iframe>");
    for (const _repeat of [1, 2, 3]) {
      await page.keyboard.down("KeyK");
      await page.keyboard.down("KeyA");
      expect(await read()).toEqual({ heavy: true, x: -1 });
    }
    await page.click("iframe");
    await expect.poll(read).toEqual({});
  });

  test("goes neutral when the tab is hidden, and when disposed of", async () => {
    const { page, read } = await openSolo();
    await page.keyboard.down("KeyD");
    expect(await read()).toEqual({ x: 1 });
    await hideTab(page);
    expect(await read()).toEqual({});
    await page.evaluate("controls.dispose()");
    await page.keyboard.down("KeyA");
    expect(await read()).toEqual({});
  });

  test("leaves typing and shortcuts alone", async () => {
    const { page, read } = await openSolo("<input>");
    await page.keyboard.press("Control+KeyC");
    await page.focus("input");
    await page.keyboard.type("a jk");
    expect(await read()).toEqual({});
    expect(await page.inputValue("input")).toBe("a jk");
  });

  test.for(["<input type=range>", "<input readonly value=link>", "<textarea readonly></textarea>"])(
    "still works after a click on %s",
    async (html) => {
      const { page, read } = await openSolo(html);
      await page.click("input, textarea");
      const before = await page.inputValue(":focus");
      await page.keyboard.down("ArrowLeft");
      expect([await read(), await page.inputValue(":focus")]).toEqual([{ x: -1 }, before]);
    },
  );

  test("leaves a slider to someone who reached it by Tab", async () => {
    const { page, read } = await openSolo("<button>first</button><input type=range value=50>");
    await page.click("button");
    await page.keyboard.press("Tab");
    await page.keyboard.down("ArrowLeft");
    expect([await read(), await page.inputValue("input")]).toEqual([{}, "49"]);
  });

  test("works when a slider was clicked before the keys were bound, and after a Tab that the game took", async () => {
    const page = await open("<input type=range>");
    await page.click("input");
    await page.evaluate(`window.keys = keyboard({ move: "KeyD", scores: "Tab" })`);
    const counts = async (key) => {
      await page.keyboard.press(key);
      return page.evaluate((key) => keys.poll()(key), key);
    };
    expect([await counts("KeyD"), await counts("Tab"), await counts("KeyD")]).toEqual([1, 1, 1]);
  });

  test("takes one player's keys while another holds a modifier that they have bound", async () => {
    const page = await open();
    await page.evaluate(`window.players = [keyboard({ fire: "ControlLeft" }), keyboard({ fire: "ArrowUp" })]`);
    await page.keyboard.press("Control+ArrowUp");
    expect(await page.evaluate("players[1].poll()('ArrowUp')")).toBe(1);
  });

  test("is shared by two players", async () => {
    const page = await open();
    await page.evaluate("window.players = couchControls()");
    for (const key of ["KeyD", "KeyF", "ArrowLeft", "Period"]) await page.keyboard.down(key);
    const inputs = await page.evaluate("players.map((player) => player.read())");
    expect(inputs.map(active)).toEqual([
      { x: 1, light: true },
      { x: -1, heavy: true },
    ]);
  });
});

// Chromium has no way to emulate a pad, so `getGamepads` is replaced.
test.skipIf(missing)("two pads drive two players, except in the dead zone, unplugged or unfocused", async () => {
  const page = await open();
  await page.evaluate(() => {
    const pad = (axes, pressed) => ({ axes, buttons: [0, 1, 2, 3].map((index) => ({ value: +(index === pressed) })) });
    window.pads = [null, pad([-0.75, 0], 0), pad([0.1, 0.1], 2)];
    navigator.getGamepads = () => pads;
    window.players = couchControls();
  });
  const read = async () => (await page.evaluate("players.map((player) => player.read())")).map(active);
  expect(await read()).toEqual([{ x: -0.75, jump: true }, { light: true }]);
  await page.evaluate("window.first = pads[1]; pads[1] = null");
  expect(await read()).toEqual([{}, { light: true }]);
  await page.evaluate("pads[3] = first");
  expect(await read()).toEqual([{ x: -0.75, jump: true }, { light: true }]);
  await page.evaluate("document.hasFocus = () => false");
  expect(await read()).toEqual([{}, {}]);
});

test.skipIf(missing)(
  "a pad with no mapping comes after the others, and gives only what all makes agree on",
  async () => {
    const page = await open();
    const levels = await page.evaluate(() => {
      const pad = (mapping) => ({ mapping, axes: [-1, 0, -1, 0], buttons: Array(16).fill({ value: 1 }) });
      navigator.getGamepads = () => [pad(""), pad("standard")];
      return [0, 1].map((pad) => ["LeftStickLeft", "A", "RightStickLeft", "DpadUp"].map(gamepad({}, { pad }).poll()));
    });
    expect(levels).toEqual([
      [1, 1, 1, 1],
      [1, 1, 0, 0],
    ]);
  },
);

test.skipIf(missing)("keys work in a frame whose Permissions-Policy forbids pads", async () => {
  const { page, read } = await openSolo(`<iframe allow="gamepad 'none'"></iframe>`);
  await page.evaluate("navigator.getGamepads = () => frames[0].navigator.getGamepads()");
  await expect(page.evaluate("navigator.getGamepads()")).rejects.toThrow(/permissions policy/i);
  await page.keyboard.down("KeyD");
  expect(await read()).toEqual({ x: 1 });
});

describe.skipIf(missing)("touch controls", () => {
  test("take a stick and a button at once, latch a tap, and let go when the tab is hidden", async () => {
    const phone = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };
    const { page, read } = await openSolo("", phone);
    await page.getByRole("button", { name: "Jump" }).tap();
    expect([await read(), await read()]).toEqual([{ jump: true }, {}]);

    const session = await page.context().newCDPSession(page);
    const fingers = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
    const heavy = await page.getByRole("button", { name: "Heavy" }).boundingBox();
    const thumb = { id: 1, x: heavy.x + 30, y: heavy.y + 30 };
    await fingers("touchStart", { id: 0, x: 70, y: 500 }, thumb);
    await fingers("touchMove", { id: 0, x: 130, y: 500 }, thumb);
    await expect.poll(read).toEqual({ x: 1, heavy: true });
    await fingers("touchCancel");
    await expect.poll(read).toEqual({});

    await fingers("touchStart", { id: 0, x: 70, y: 500 }, thumb);
    await fingers("touchMove", { id: 0, x: 70, y: 440 }, thumb);
    await expect.poll(read).toEqual({ y: -1, heavy: true });
    await hideTab(page);
    expect(await read()).toEqual({});
  });

  test("stay out of sight on a desktop, and are removed when disposed of", async () => {
    const { page } = await openSolo();
    const jump = page.getByText("Jump");
    expect([await jump.count(), await jump.isVisible()]).toEqual([1, false]);
    await page.evaluate("controls.dispose()");
    expect(await jump.count()).toBe(0);
  });
});

test.skipIf(missing)("the overlay follows a client's stats in words and graphs", async () => {
  const page = await open();
  await page.evaluate(() => {
    const time = { step: 0.25, save: 0.5, restore: 0, hash: 0 };
    const counts = { rollbacks: 0, rollbackDepth: 0, filledFrames: 0 };
    window.client = { stats: { rtt: 42, jitter: 3, grade: "good", frameAdvantage: -1.5, delay: 2, time, ...counts } };
    window.overlay = createOverlay(client);
  });
  const text = () => page.getByRole("group").textContent();
  const rollbackBarIsTall = () =>
    page.evaluate(() => {
      const canvas = document.querySelectorAll("canvas")[2];
      return canvas.getContext("2d").getImageData(0, 10, canvas.width, 1).data.some(Boolean);
    });
  await expect.poll(text).toMatch(/42 ±3 ms.*-1\.5 f.*0 f.*0\.75 ms.*good, delay 2/);
  expect(await rollbackBarIsTall()).toBe(false);
  await page.evaluate("client.stats = { ...client.stats, rollbacks: 1, rollbackDepth: 8 }");
  await expect.poll(rollbackBarIsTall).toBe(true);
  await page.evaluate("overlay.dispose()");
  expect(await page.locator("canvas").count()).toBe(0);
});
