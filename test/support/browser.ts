import { join } from "node:path";
import { type Browser, type BrowserContext, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { builtDemo } from "./built-demo.ts";
import { type ServerOptions, startProxy, startServer } from "./server.ts";
import { findTool } from "./tools.ts";

/** Small, because the pages are drawn in software. */
const VIEWPORT = { width: 480, height: 320 };
/** For a busy machine. Nothing waits this long unless it is broken. */
const PATIENCE_MS = 60_000;
/** The address bar's popups cost two processes a window. This list replaces Playwright's, so the rest are from that. */
const UNUSED_FEATURES = [
  "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup",
  "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,MediaRouter",
  "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding",
].join();

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

export interface VisitOptions extends BrowserContextOptions {
  /** A proxy to go through. */
  via?: { url: string };
  /** Opens another tab of this page's browser, in place of a new visitor's. */
  beside?: Page;
  /** A slower display, to leave the processor to the other pages. */
  fps?: number;
}

/**
 * The demo on real workerd, and one Chromium, for a test file. After each test its pages and proxies are closed, and any
 * error in a console fails it. Use as `describe.skipIf(demo.missing)`.
 */
export function useDemo(neededFor: string, serverOptions: ServerOptions = {}) {
  const executablePath = findTool("chromium", neededFor);
  const errors: string[] = [];
  const proxies: Awaited<ReturnType<typeof startProxy>>[] = [];
  let server: Awaited<ReturnType<typeof startServer>>;
  let browser: Browser;

  beforeAll(async () => {
    if (!executablePath) return;
    server = await startServer({ ...serverOptions, assets: serverOptions.assets ?? (await builtDemo()) });
    browser = await chromium.launch({
      executablePath,
      args: ["--disable-gpu", `--disable-features=${UNUSED_FEATURES}`],
    });
  });
  afterEach(async () => {
    const seen = errors.splice(0);
    for (const context of browser?.contexts() ?? []) await context.close();
    for (const proxy of proxies.splice(0)) await proxy.stop();
    errors.length = 0;
    expect(seen).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    await server?.stop();
  });

  async function newVisitor({ fps, ...options }: VisitOptions): Promise<BrowserContext> {
    const context = await browser.newContext({ viewport: VIEWPORT, ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    if (fps) await context.addInitScript(slowDisplay, fps);
    context.on("weberror", (thrown) => errors.push(thrown.error().stack ?? thrown.error().message));
    context.on("console", (message) => {
      if (message.type() === "error") errors.push(`${message.text()} (${message.location().url})`);
    });
    return context;
  }

  return {
    missing: !executablePath,
    /** A test that causes errors on purpose takes them out of here. */
    errors,
    get server() {
      return server;
    },
    /** Opens a path, or the path and query of a whole address. */
    async open(address: string, { via, beside, ...options }: VisitOptions = {}): Promise<Page> {
      const { pathname, search } = new URL(address, server.url);
      const page = await (beside?.context() ?? (await newVisitor(options))).newPage();
      await page.goto(`${(via ?? server).url}${pathname}${search}`);
      return page;
    },
    /** A way to the server that adds this many milliseconds in each direction. */
    async proxy(latency: number) {
      const proxy = await startProxy(server.port, latency);
      proxies.push(proxy);
      return proxy;
    },
  };
}

export function slowDisplay(fps: number): void {
  window.requestAnimationFrame = (draw) => window.setTimeout(() => draw(performance.now()), 1000 / fps);
  window.cancelAnimationFrame = (request) => window.clearTimeout(request);
}

/** Saves a picture of the page into the folder that ROLLROOM_SCREENSHOTS names, if it is set. */
export async function photograph(page: Page, name: string): Promise<void> {
  const folder = process.env.ROLLROOM_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

export const sees = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor();

/** The screens on which a board must be seen beside the result: a desktop, and a phone either way up. */
const SCREENS = { desktop: [1280, 720], phone: [360, 640], landscape: [740, 360] };

/** Gives the screens on which the lobby's result covers the middle of anything that `selector` finds. */
export async function coveredByResult(page: Page, selector: string, name: string): Promise<string[]> {
  const before = page.viewportSize() as { width: number; height: number };
  const covered = [];
  await page.getByRole("button", { name: "Rematch" }).click({ trial: true });
  for (const [screen, [width, height]] of Object.entries(SCREENS)) {
    await page.setViewportSize({ width, height });
    await photograph(page, `${name}-${screen}`);
    const areSeen = await page.locator(selector).evaluateAll((elements) =>
      elements.map((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        const top = document.elementFromPoint(x + width / 2, y + height / 2);
        return top !== null && !top.shadowRoot;
      }),
    );
    if (areSeen.length === 0 || areSeen.includes(false)) covered.push(screen);
  }
  await page.setViewportSize(before);
  return covered;
}
