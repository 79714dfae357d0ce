import { expect, test } from "vitest";
import { scanSource } from "../../devtools/cli/scan.ts";

test.for([
  ["x = a ** 1.5", /math\.pow/],
  ["x **= 2", /math\.pow/],
  [`x = \`\${a ** b}\``, /math\.pow/],
  ["x = a.localeCompare(b)", /^localeCompare/],
  ["x = a?.toLocaleString()", /^toLocaleString/],
  ["x = new Intl.Collator()", /^Intl/],
  ["const { floor, sin } = Math", /math\.sin/],
  ['x = globalThis.Math["cos"](1)', /math\.cos/],
  ["if (rarely) x = Math.random()", /ctx\.random/],
  ["setTimeout(() => state.x++, 100)", /^setTimeout runs code after the frame/],
  ["window.requestAnimationFrame(next)", /^requestAnimationFrame runs/],
  ["x = new Date()", /ctx\.frame/],
  ["x = new WeakRef(a)", /garbage collector/],
  ["list.sort((a, b) => (a.x < b.x ? -1 : 1))", /never returns 0/],
  ["list.toSorted((a, b) => a.x > b.x)", /never returns 0/],
  ["list.sort(function (a, b) { if (a < b) return -1; return 1; })", /never returns 0/],
  ["list.sort(() => ctx.random.float() - 0.5)", /ctx\.random\.shuffle/],
])("%s is found", async ([source, message]) => {
  expect(await scanSource("game.ts", source)).toMatchObject([{ line: 1, message: expect.stringMatching(message) }]);
});

test.for([
  "/** a ** b */ // Math.random()",
  'x = "a ** b" + `Date.now()` + /a*.localeCompare/.source',
  "let x: Intl.Collator; type T = typeof Math.sin",
  "x = 2 ** 32 + Number(a ** 3n) + Math.sqrt(2) + math.sin(1) + new Date(0).getTime()",
  "list.sort((a, b) => a.x - b.x); list.sort((a, b) => (a < b ? -1 : a > b ? 1 : 0))",
  "x = a ** b; // rollroom-allow: only drawn",
  "defineGame({ setup() { setTimeout(giveUp, 9000); }, step }); await new Promise((done) => setTimeout(done, 5))",
  "// rollroom-allow\nx = a ** b;",
])("%s is not", async (source) => {
  expect(await scanSource("game.ts", source)).toEqual([]);
});

test("a finding has its place in the TypeScript source, and an excuse covers one line", async () => {
  const source =
    "interface A {\n  a: number;\n}\nlet y = a ** b; // rollroom-allow\nexport const x: number = <number>a + b ** c;";
  expect(await scanSource("game.ts", source)).toMatchObject([{ file: "game.ts", line: 5, column: 38 }]);
});

test.for([
  ["defineGame({ step(s) { s.x = Math.sin(Math.random()); s.list.map((x) => Math.cos(x)); } })", undefined],
  ["class Ship { heading = Math.random(); turn() { const { atan2 } = Math; } }", undefined],
  ["function step(s) { s.x = s.y ** 0.3; }", /^\*\* rounds/],
  ["function step(s) { s.at = Date.now(); }", /ctx\.frame/],
  ["const { sin } = Math", /runs at import/],
  ["const TABLE = Array.from({ length: 9 }, (_, i) => Math.sin(i))", /runs at import/],
  ["defineGame({ content: () => hills.map((x) => Math.sin(x)), step() {} })", /does not reach content/],
  ["defineGame({ async setup() { lean = Math.tan(0.1); }, step })", /does not reach setup/],
  ["const chest = { content: () => Math.random() }", undefined],
  ["class Ship { static LEAN = Math.tan(0.1) }", /runs at import/],
])("with exactMath, %s gives %s", async ([source, message]) => {
  const findings = await scanSource("game.ts", source, { exactMath: true });
  expect(findings).toMatchObject(message ? [{ message: expect.stringMatching(message) }] : []);
});
