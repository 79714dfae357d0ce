import { describe, expect, test } from "vitest";
import { usePages } from "./pages.ts";

const { open, missing } = usePages(
  "the mouse and the touch sticks",
  `export * from "./client-sdk/index.ts";
   import { angle, axis, button, defineGame, int } from "./client-sdk/index.ts";
   const input = { x: int(-999, 999), y: int(-999, 999), aim: angle(), move: axis(), fire: button(), bomb: button() };
   export const game = defineGame({ name: "aim", version: 1, seats: { min: 1, max: 1 }, input, init() {}, step() {} });`,
);

const CANVAS = "<body style='margin:0'><canvas width=800 height=400 style='display:block;width:400px'></canvas>";
const STICK = "{ left: 'left', right: 'right', up: 'up', down: 'down' }";
const RIGHT_STICK = "{ left: 'RightStickLeft', right: 'RightStickRight', up: 'RightStickUp', down: 'RightStickDown' }";

async function openWith(devices, html = CANVAS, options = {}) {
  const page = await open(html, options);
  await page.evaluate(`window.view = document.body.firstChild; window.controls = bindControls(game, ${devices})`);
  return { page, read: () => page.evaluate("controls.read()") };
}

describe.skipIf(missing)("a mouse", () => {
  test.for([
    ["a canvas that CSS has shrunk", CANVAS, "{}", [200, 100]],
    ["a size of the game's own", CANVAS, "{ size: { width: 40, height: 20 } }", [10, 5]],
    ["a camera", CANVAS, "{ toWorld: ({ x, y }) => ({ x: x - 500, y: y + 1 }) }", [-300, 101]],
    ["a border and padding", CANVAS.replace("display", "border:10px solid;padding:20px;display"), "{}", [140, 40]],
    ["a letterbox", CANVAS.replace("display", "height:280px;object-fit:contain;display"), "{}", [200, 20]],
    [
      "a transform",
      CANVAS.replace("display", "border:8px solid;scale:.5;transform-origin:0 0;display"),
      "{}",
      [384, 184],
    ],
    ["an element that is no canvas", "<body style='margin:30px'><div style='height:99px'></div>", "{}", [70, 20]],
  ])("gives its position in the game's coordinates, with %s", async ([, html, options, [x, y]]) => {
    const { page, read } = await openWith(`mouse(view, { x: "x", y: "y" }, ${options})`, html);
    expect(await read()).toEqual({});
    await page.mouse.move(100, 50);
    expect(await read()).toEqual({ x: expect.closeTo(x), y: expect.closeTo(y) });
  });

  test("counts each instant click once, takes two buttons at a time, and lets go outside the element", async () => {
    const { page, read } = await openWith(`mouse(view, { fire: "Left", bomb: "Right" })`);
    const fires = [];
    for (let click = 0; click < 5; click++) {
      await page.mouse.click(50, 50);
      fires.push((await read()).fire, (await read()).fire);
    }
    expect(fires).toEqual(Array(5).fill([true, false]).flat());
    await page.mouse.down();
    await page.mouse.down({ button: "right" });
    expect([await read(), await read()]).toEqual(Array(2).fill({ fire: true, bomb: true }));
    await page.mouse.move(600, 300);
    await page.mouse.up();
    expect(await read()).toEqual({ fire: false, bomb: true });
    await page.mouse.up({ button: "right" });
    await page.mouse.click(600, 300);
    expect(await read()).toEqual({ fire: false, bomb: false });
  });

  test.for([
    ["is bound", `bomb: "Right"`, "", true],
    ["has its menu turned off by the page", "", "oncontextmenu = () => false", true],
    ["opens the menu", "", "", false],
  ])("keeps keys and buttons held unless a menu opens, when the right button %s", async ([, right, setup, held]) => {
    const keys = `keyboard({ move: { minus: "KeyA", plus: "KeyD" } })`;
    const { page, read } = await openWith(`${keys}, mouse(view, { fire: "Left", ${right} })`);
    await page.evaluate(`${setup}; 0`);
    await page.keyboard.down("KeyD");
    await page.mouse.move(50, 50);
    await page.mouse.down();
    expect(await read()).toMatchObject({ move: 1, fire: true });
    await page.mouse.down({ button: "right" });
    await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
    expect(await read()).toMatchObject({ move: Number(held), fire: held });
  });

  test("aims from a point that moves, and gives way to a pad's stick until it is moved again", async () => {
    const { page, read } = await openWith(
      `mouse(view, { aim: { from: () => window.ship } }), gamepad({ aim: ${RIGHT_STICK} })`,
    );
    const degrees = async () => ((await read()).aim * 180) / Math.PI;
    await page.evaluate(
      "window.pad = { mapping: 'standard', axes: [0, 0, 0, 0], buttons: [] }; navigator.getGamepads = () => [pad]; 0",
    );
    await page.mouse.move(100, 50);
    expect(await read()).toEqual({});
    await page.evaluate("window.ship = { x: 100, y: 0 }");
    expect(await degrees()).toBeCloseTo(45);
    await page.evaluate("ship.x = 200");
    expect(await degrees()).toBeCloseTo(90);
    await page.evaluate("pad.axes[3] = -1");
    expect(await degrees()).toBeCloseTo(-90);
    await page.evaluate("pad.axes[3] = 0");
    expect(await read()).toEqual({});
    await page.mouse.move(50, 50);
    expect(await degrees()).toBeCloseTo(135);
  });

  test.for([
    [`{ fire: "left" }`, 'no "left"'],
    [`{ fire: "x" }`, '"fire" is a button'],
    [`{ z: "x" }`, `"z" is not in the game's input`],
  ])("refuses %s", async ([bindings, message]) => {
    await expect(openWith(`mouse(view, ${bindings})`)).rejects.toThrow(message);
  });
});

describe.skipIf(missing).each([
  ["one device", `touch({ move: { minus: "left", plus: "right" }, aim: ${RIGHT_STICK}, fire: "Fire", bomb: "Bomb" })`],
  [
    "two devices",
    `touch({ move: { minus: "left", plus: "right" }, fire: "Fire" }), touch({ aim: ${STICK}, bomb: "Bomb" })`,
  ],
])("two touch sticks from %s", (_, devices) => {
  test.for([
    [360, 640],
    [640, 320],
  ])("sit left and right on %i by %i, clear of the buttons, and work at once", async ([width, height]) => {
    const phone = { viewport: { width, height }, hasTouch: true, isMobile: true };
    const { page, read } = await openWith(
      `mouse(view, { fire: "Left", x: "x" }), ${devices}`,
      CANVAS.replace("400px", "100%"),
      phone,
    );
    const boxes = await page.evaluate(() =>
      [...document.querySelectorAll("[data-control], [role=button]")].map((it) => it.getBoundingClientRect().toJSON()),
    );
    const overlap = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    expect(boxes).toHaveLength(4);
    expect(boxes.filter((box) => box.top < 0 || boxes.some((other) => overlap(box, other)))).toEqual([]);

    await page.touchscreen.tap(180, 20);
    expect(await read()).toEqual({ move: 0, fire: false, bomb: false });
    const session = await page.context().newCDPSession(page);
    const fingers = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
    const y = height - 80;
    await fingers("touchStart", { id: 0, x: 80, y }, { id: 1, x: width - 80, y });
    await fingers("touchMove", { id: 0, x: 20, y }, { id: 1, x: width - 80, y: y + 60 });
    await expect.poll(read).toEqual({ move: -1, aim: Math.PI / 2, fire: false, bomb: false });
  });
});
