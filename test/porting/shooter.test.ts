import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { startServer } from "../support/server.ts";
import { findTool } from "../support/tools.ts";

const executablePath = findTool("chromium", "the porting guide");

test("the guide shows every line that the port changes, and counts them", () => {
  const guide = readFileSync("docs/guides/porting.md", "utf8");
  const isChange = (line) => /^[-+](?![-+]{2} ).*\S/.test(line);
  const { stdout } = spawnSync("git", ["diff", "--no-index", "--no-color", "before", "after"], { cwd: "docs/porting" });
  const changes = `${stdout}`.split("\n").filter(isChange);
  const shown = [...guide.matchAll(/```diff\n([\s\S]*?)```/g)].flatMap(([, code]) => code.split("\n").filter(isChange));
  expect(shown.toSorted()).toEqual(changes.toSorted());
  const before = ["game", "main"].map((name) => readFileSync(`docs/porting/before/${name}.ts`, "utf8")).join("");
  const lines = before.split("\n").filter(Boolean).length;
  const [out, added] = ["-", "+"].map((sign) => changes.filter((line) => line[0] === sign).length);
  expect(guide).toContain(`Of its ${lines} lines of code, the port takes out ${out} and puts in ${added}`);
});

describe.skipIf(!executablePath)("the shooter, drawn by PixiJS", () => {
  const errors = [];
  let server;
  let browser;

  beforeAll(async () => {
    const assets = mkdtempSync(join(inject("runFolder"), "shooter"));
    for (const name of ["before", "after"]) {
      const contents = `import * as page from "./docs/porting/${name}/main.ts"; Object.assign(window, page);`;
      await build({
        stdin: { contents, resolveDir: "." },
        bundle: true,
        format: "esm",
        outfile: join(assets, `${name}.js`),
      });
      const html = `<link rel="icon" href="data:,"><script type="module" src="${name}.js"></script>`;
      writeFileSync(join(assets, `${name}.html`), html);
    }
    server = await startServer({ assets, entry: "test/direct/plain-server.ts" });
    // Without WebGL, PixiJS draws on a 2D canvas, which costs far less than WebGL in software.
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-3d-apis"] });
  });
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
    expect(errors).toEqual([]);
  });

  async function open(path) {
    const page = await browser.newPage({ viewport: { width: 660, height: 420 } });
    page.on("pageerror", (error) => errors.push(error.message));
    await page.goto(`${server.url}/${path}`);
    await page.getByText(":").waitFor({ timeout: 60_000 });
    return page;
  }

  test("plays at one keyboard before the port", async () => {
    const page = await open("before");
    const bullets = () => page.evaluate("app.stage.children[0].children.filter(({ width }) => width === 6).length");
    await page.keyboard.down("Space");
    await expect.poll(bullets).toBeGreaterThan(2);
    await expect.poll(() => page.textContent("p")).not.toBe("0 : 0");
    await page.close();
  });

  test("plays online after it, with one sprite at each thing through rollbacks", async () => {
    const pages = await Promise.all([open("after#shooter"), open("after#shooter")]);
    await pages[0].evaluate(() => {
      window.seen = { renders: 0, wrong: 0, desyncs: 0, remoteBullets: 0 };
      client.on("desync", () => seen.desyncs++);
      client.setDelay(0);
      app.ticker.add(() => {
        const things = client.state.entities.map(({ radius, position }) => `${2 * radius} ${position.x} ${position.y}`);
        const sprites = app.stage.children.map(({ width, x, y }) => `${width} ${x} ${y}`);
        seen.renders++;
        seen.wrong += Number(things.sort().join() !== sprites.sort().join());
        seen.remoteBullets += client.state.entities.some(({ id }) => id?.startsWith(`bullet:${1 - client.seat}`));
      });
    });
    await pages[1].evaluate("client.setDelay(0)");
    await pages[1].keyboard.down("KeyD");
    const tapAndCount = async () => {
      await pages[1].keyboard.press("Space", { delay: 100 });
      return pages[0].evaluate("Math.min(client.stats.rollbacks / 5, client.confirmedFrame / 200, seen.remoteBullets)");
    };
    await expect.poll(tapAndCount).toBeGreaterThan(1);
    expect(await pages[0].evaluate("seen")).toMatchObject({ wrong: 0, desyncs: 0 });
  });
});
