import { connectLocal } from "rollroom";
import { h } from "../../site/dom.ts";
import { onAbort } from "../../site/slot.ts";
import { createBot } from "../bot.ts";
import { brawler, FIGHTER_IDS } from "../rules/index.ts";
import { createView } from "../view/index.ts";
import { runOn } from "./stage.ts";

const SCENERY = { hud: false, muted: true };

/** Bots fighting for ever, or standing still for a visitor who wants less motion. */
export function showcase(signal: AbortSignal): HTMLElement {
  const canvas = h("canvas", { className: "showcase", role: "img", "aria-label": "Three bots on a floating island" });
  const options = { stocks: 99, seconds: 3600 };

  connectLocal(brawler, { localSeats: FIGHTER_IDS.length, options }).then((client) => {
    if (signal.aborted) return client.close();
    onAbort(signal, () => client.close());
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) {
      const view = createView(canvas, SCENERY);
      const resizes = new ResizeObserver(() => client.state && view.render(client.state));
      resizes.observe(canvas);
      return onAbort(signal, view.dispose, () => resizes.disconnect());
    }
    const bots = client.localSeats.map((seat) => createBot(seat, Date.now()));
    client.on("end", () => client.rematch());
    runOn(canvas, client, { ...SCENERY, input: (seat) => bots[seat](client.state) }, signal);
  });
  return canvas;
}
