import { press, sees } from "../support/browser.ts";

// The brawler's pages keep their client in `window.client`, for the console. These read it, and never drive it.

export const fighters = (page) => page.evaluate("client.state.fighters");
export const fightBegins = (page) => page.waitForFunction("window.client?.state?.phase === 'fight'");
export const each = (pages, action) => Promise.all(pages.map(action));

/** A host makes a room, and the others follow its link. Gives everyone's page, in the lobby. */
export async function gather(demo, names, options = {}) {
  const pages = [];
  for (const name of names) {
    const link =
      pages.length > 0
        ? await pages[0].getByRole("textbox", { name: "Link to this room" }).inputValue()
        : "/?play=host";
    const page = await demo.open(link, options);
    await page.getByLabel("Name").fill(name);
    pages.push(page);
  }
  for (const name of names) await each(pages, (page) => sees(page, name));
  return pages;
}

export async function startFight(pages) {
  await each(pages, (page) => press(page, "Ready"));
  await each(pages, fightBegins);
}

/** Presses the jump key on one page until another page has seen that seat jump. */
export async function jumpIsSeen(page, witness) {
  await witness.evaluate(
    (seat) => {
      window.sawJump = false;
      const stop = client.on("effect", ({ type, data }) => {
        if (type !== "jump" || data.seat !== seat) return;
        window.sawJump = true;
        stop();
      });
    },
    await page.evaluate("client.seat"),
  );
  while (!(await witness.evaluate("sawJump"))) await page.keyboard.press(" ", { delay: 150 });
}

/** Runs in a page. From then on, `banners` lists every banner that a fight has shown there, however briefly. */
export function recordBanners() {
  window.banners = [];
  const note = () => banners.push(document.querySelector(".banner")?.textContent);
  new MutationObserver(note).observe(document, { childList: true, subtree: true });
}

export async function forfeit(page) {
  await press(page, "Leave");
  await press(page, "Forfeit");
}

/** Headless Chromium never hides a tab, so this does what that would. Gives a function that shows it again. */
export async function hide(page) {
  await page.evaluate(() => {
    const { requestAnimationFrame } = window;
    const waiting = [];
    const setHidden = (value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    };
    window.requestAnimationFrame = (draw) => -waiting.push(draw);
    setHidden(true);
    window.showTab = () => {
      window.requestAnimationFrame = requestAnimationFrame;
      for (const draw of waiting) requestAnimationFrame(draw);
      setHidden(false);
    };
  });
  return () => page.evaluate("showTab()");
}
