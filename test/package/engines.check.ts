// The Phaser template, with the manual's Rapier and WebAssembly games added to it as an author would add them.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { chromium } from "playwright-core";
import { beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import manifest from "../../package.json" with { type: "json" };
import { press, slowDisplay } from "../support/browser.ts";
import { readSample } from "../support/docs.ts";
import { findTool } from "../support/tools.ts";
import { cartBytes } from "../wasm/assemble.ts";
import { installTemplate, run, start } from "./shell.ts";

const RAPIER = "@dimforge/rapier3d-deterministic";
/** A late joiner is sent a snapshot once the log is longer than 30 s. */
const SNAPSHOT_FROM_FRAME = 31 * 60;

const project = join(dirname(inject("bare")), "gem-hop");
const executablePath = findTool("chromium", "the engines' pages");
const write = (file, contents) => writeFileSync(join(project, file), contents);
const edit = (file, from, to) => write(file, readFileSync(join(project, file), "utf8").replace(from, to));

/** Shows the client to this check, and notes any desync. */
const EXPOSE = `
  const desyncs: unknown[] = [];
  client.on("desync", (desync) => desyncs.push(desync));
  Object.assign(window, { client, desyncs });`;

/** Of a state, `played` is true only once inputs have changed it, and `joined` only once seat 2 has taken part. */
const GAMES = [
  { path: "/", played: "state.heroes[0].body.x > 300", joined: "state.heroes.length === 3" },
  {
    path: "/pit.html",
    played: "state.falls[0] > 0",
    joined: "state.world.getRigidBody(state.balls[2]).linvel().x > 4",
  },
  { path: "/cart.html", played: "state.cart.memory.buffer.byteLength > 65536", joined: "state.cart.exports.x(2) > 0" },
];

beforeAll(async () => {
  await installTemplate(inject("bare"), project, "phaser", `${RAPIER}@${manifest.devDependencies[RAPIER]}`);
  write("src/cart.wasm", cartBytes());
  appendFileSync(join(project, "src/page.ts"), EXPOSE);
  for (const name of ["pit", "cart"]) {
    write(`src/${name}.ts`, readSample("libraries", name));
    write(`${name}.html`, `<link rel="icon" href="data:,"><script type="module" src="/src/${name}-page.ts"></script>`);
    write(
      `src/${name}-page.ts`,
      `import { mountLobby } from "rollroom/ui";
      import { ${name} } from "./${name}.ts";
      const client = await mountLobby(document.body, ${name});
      client.run({ input: () => ({ push: ((client.frame >> 6) + client.seat) % 3 ? 1 : -1 }) });${EXPOSE}`,
    );
    appendFileSync(
      join(project, "src/game.test.ts"),
      `import { ${name} } from "./${name}.ts";
      test("${name}", async () => void (await syncTest(${name}, { frames: 150, allow: ["performance.now"] })));`,
    );
    edit("server/index.ts", "games: [", `games: [${name}, `);
    edit("server/index.ts", /^/, `import { ${name} } from "../src/${name}.ts";\n`);
  }
  const pages = '["index.html", "pit.html", "cart.html"]';
  edit(
    "vite.config.ts",
    "plugins:",
    `environments: { client: { build: { rolldownOptions: { input: ${pages} } } } }, $&`,
  );
});

test("it type-checks, and all three games pass their sync tests", async () => {
  const [tested] = await Promise.all([run(project, "npm", "test"), run(project, "npm", "run", "typecheck")]);
  expect(tested).toMatch(/pass 4/);
});

describe.skipIf(!executablePath)("in Chromium, on workerd", () => {
  async function visit(...command) {
    const server = await start(project, ...command, "--port", "0");
    onTestFinished(server.stop);
    // Phaser then draws on a plain canvas, which is far cheaper than WebGL in software.
    const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-3d-apis"] });
    onTestFinished(() => browser.close());
    const errors = [];
    async function open(address) {
      const page = await browser.newPage({ viewport: { width: 640, height: 420 } });
      page.setDefaultTimeout(90_000);
      await page.addInitScript(slowDisplay, 15);
      page.on("pageerror", (error) => errors.push(error.stack));
      await page.goto(new URL(address, server.url).href);
      return page;
    }
    const reaches = (page, condition) =>
      page.waitForFunction(`((state) => state && ${condition})(window.client?.state)`);
    async function startMatch(path) {
      const first = await open(path);
      await press(first, "Create a room");
      await first.waitForURL(/room=/);
      const pages = [first, await open(first.url())];
      await press(pages[1], "Join");
      for (const page of pages) await press(page, "Ready");
      for (const page of pages) await reaches(page, "client.frame > 0");
      return pages;
    }
    /** How far the match is. A referee that could not run the game would have ended it. */
    async function refereedFrame(page) {
      const { match } = await (await fetch(`${server.url}/rooms/${await page.evaluate("client.room")}`)).json();
      expect(match).toMatchObject({ refereed: true });
      expect(match.end).toBeUndefined();
      return match.confirmedFrame;
    }
    return { errors, open, reaches, startMatch, refereedFrame };
  }

  test("each starts under the development server", async () => {
    const { errors, startMatch, refereedFrame } = await visit("start", "--");
    for (const { path } of GAMES) {
      const pages = await startMatch(path);
      await expect.poll(() => refereedFrame(pages[0])).toBeGreaterThan(30);
      for (const page of pages) await page.close();
    }
    expect(errors).toEqual([]);
  });

  test("once built, each plays with the referee, a reload and a late joiner", async () => {
    await run(project, "npm", "run", "build");
    const { errors, open, reaches, startMatch, refereedFrame } = await visit("exec", "--", "vite", "preview");
    async function play({ path, played, joined }) {
      const [first, second] = await startMatch(path);
      await first.keyboard.down("ArrowRight");
      await reaches(second, `client.confirmedFrame > ${SNAPSHOT_FROM_FRAME}`);

      const late = await open("about:blank");
      const snapshots = [];
      for (const page of [second, late]) {
        page.on("websocket", (socket) =>
          socket.on("framereceived", ({ payload }) => /"begin".*"snapshot"/.test(payload) && snapshots.push(page)),
        );
      }
      await Promise.all([second.reload(), late.goto(first.url())]);
      await press(late, "Join");
      await reaches(late, 'client.status === "playing"');
      await reaches(first, joined);
      const joinedAt = await late.evaluate("client.frame");
      await expect.poll(() => refereedFrame(first)).toBeGreaterThan(joinedAt + 120);
      for (const [seat, page] of [first, second, late].entries()) {
        await reaches(page, `client.confirmedFrame > ${joinedAt + 180} && ${played}`);
        expect(await page.evaluate("[client.seat, desyncs]")).toEqual([seat, []]);
      }
      expect(new Set(snapshots).size).toBe(2);
      if (path === "/") await late.screenshot({ path: "test-results/phaser.png" });
    }
    await Promise.all(GAMES.map(play));
    expect(errors).toEqual([]);
  });
});
