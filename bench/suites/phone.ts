import { readFileSync } from "node:fs";
import { build } from "esbuild";
import { chromium } from "playwright-core";
import { startServer } from "../../test/support/server.ts";
import { findTool } from "../../test/support/tools.ts";
import type { Measure } from "../phone/page.ts";
import { type Suite, spread } from "../row.ts";

const SECONDS = 10;
const ROLLBACK_FRAMES = 8;
const SLOWDOWN = 4;

/** The demo's 32 wrestlers on a phone's budget: Chromium with its processor slowed. */
export const phone: Suite = async () => {
  const executablePath = findTool("chromium", "the phone benchmark");
  if (!executablePath) return [];
  const { outputFiles } = await build({
    entryPoints: ["bench/phone/page.ts"],
    bundle: true,
    minify: true,
    write: false,
  });
  const style = readFileSync("demo/sumo/style.css", "utf8").replace(/url\(.*\)/, "none");
  const server = await startServer();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu"] });
  try {
    const page = await browser.newPage({ viewport: { width: 390, height: 720 }, isMobile: true, hasTouch: true });
    const body = `<meta name="viewport" content="width=device-width"><style>${style}</style>`;
    await page.goto(`${server.url}/rooms/absent`);
    await page.setContent(body);
    await page.addScriptTag({ content: outputFiles[0].text });
    await (await page.context().newCDPSession(page)).send("Emulation.setCPUThrottlingRate", { rate: SLOWDOWN });
    const { scriptMs, ticks, rollbacks } = await page.evaluate(
      (plan) => (window as unknown as { measure: Measure }).measure(plan),
      { seconds: SECONDS, forceRollback: ROLLBACK_FRAMES },
    );
    return [
      { name: "Frames drawn", value: scriptMs.length / SECONDS, unit: "a second" },
      { name: "Ticks", value: ticks / SECONDS, unit: "a second" },
      { name: `Rollbacks of ${ROLLBACK_FRAMES} frames`, value: rollbacks / SECONDS, unit: "a second" },
      spread("From the start of a frame to the end of its scripts", scriptMs, "ms"),
    ];
  } finally {
    await browser.close();
    await server.stop();
  }
};
