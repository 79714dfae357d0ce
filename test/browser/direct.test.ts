import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test } from "vitest";
import { startServer } from "../support/server.ts";
import { findTool } from "../support/tools.ts";

const executablePath = findTool("chromium", "the direct path");
/** Loopback gets a candidate of its own, and it is not announced by multicast under a made-up name. */
const args = ["--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns"];

async function startSite() {
  const assets = mkdtempSync(join(tmpdir(), "rollroom-direct-"));
  onTestFinished(() => rmSync(assets, { recursive: true, force: true }));
  await build({ entryPoints: ["test/direct/page.ts"], bundle: true, format: "esm", outdir: assets });
  writeFileSync(
    join(assets, "index.html"),
    '<link rel="icon" href="data:,"><script type="module" src="page.js"></script>',
  );
  const server = await startServer({ assets, entry: "test/direct/plain-server.ts" });
  onTestFinished(() => server.stop());
  return server;
}

test.skipIf(!executablePath)(
  "two pages exchange inputs over a data channel, lose it, and finish in agreement",
  async () => {
    const server = await startSite();
    const browser = await chromium.launch({ executablePath, args });
    onTestFinished(() => browser.close());
    const errors = [];
    const pages = [];
    for (let seat = 0; seat < 2; seat++) {
      // Chromium offers a loopback candidate only to a page that may capture. Nothing is captured.
      const page = await browser.newPage({ viewport: { width: 100, height: 100 }, permissions: ["microphone"] });
      page.setDefaultTimeout(60_000);
      page.on("pageerror", (error) => errors.push(error.message));
      page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      await page.goto(server.url);
      await page.waitForFunction(() => window.client);
      pages.push(page);
    }
    const both = (read) => Promise.all(pages.map((page) => page.evaluate(read)));
    const untilBoth = (condition, value) => Promise.all(pages.map((page) => page.waitForFunction(condition, value)));

    await untilBoth(() => window.path()?.state === "open" && window.path().earlyFrames > 45);
    // Only loopback is ever dialled, though Chromium may dial it from a socket on another of this machine's addresses.
    const channel = { ordered: false, maxRetransmits: 0, addresses: expect.arrayContaining(["127.0.0.1"]) };
    expect(await both(() => window.describeChannel())).toEqual([channel, channel]);

    await pages[0].evaluate(() => window.loseChannel());
    await untilBoth(() => window.path().state !== "open");
    const lostAt = await both(() => ({ frame: window.client.frame, received: window.path().received }));
    await untilBoth(
      (frame) => window.client.confirmedFrame > frame + 45,
      Math.max(...lostAt.map(({ frame }) => frame)),
    );
    await pages[1].evaluate(() => window.client.command("stop"));
    await untilBoth(() => window.client.status === "ended");

    const [first, second] = await both(() => ({ state: window.client.state, end: window.client.getSnapshot().end }));
    expect(second).toEqual(first);
    expect(first.end.reason).toBe("finished");
    expect(Math.min(...first.state.presses.slice(0, 2))).toBeGreaterThan(5);
    expect(await both(() => window.path())).toMatchObject(lostAt.map(({ received }) => ({ received, rejected: 0 })));
    expect(await both(() => window.troubles)).toEqual([[], []]);
    expect(errors).toEqual([]);
  },
);
