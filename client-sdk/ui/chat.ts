import type { Client } from "../client.ts";
import { h, submitting } from "./dom.ts";
import { nameOf } from "./seat-list.ts";
import type { Translate } from "./texts.ts";

const MAX_LINES = 100;
const MAX_LENGTH = 200;

/** Sends and shows messages of the form `{ text }`. `onUnseen` hears of each that is out of the player's sight. */
export function chat(t: Translate, client: Client, onUnseen: (line: string) => void) {
  const log = h("div", { className: "log", role: "log", tabIndex: 0, ariaLabel: t("chat") });
  const field = h("input", { placeholder: t("chat"), ariaLabel: t("chat"), maxLength: MAX_LENGTH });
  const form = submitting("row", [field, h("button", "", t("send"))], () => {
    if (field.value.trim()) client.say({ text: field.value });
    field.value = "";
  });

  const stop = client.on("message", ({ seat, data }) => {
    // The game may send messages of its own, such as emotes, and a peer can send anything.
    const text = (data as { text?: unknown })?.text;
    if (typeof text !== "string") return;
    const name = seat < 0 ? t("spectator") : nameOf(t, client.getSnapshot(), seat);
    log.append(h("p", "", h("b", { dir: "auto" }, name), " ", h("bdi", "", text)));
    if (log.children.length > MAX_LINES) log.firstChild?.remove();
    log.scrollTop = log.scrollHeight;
    if (field.matches(":focus")) field.scrollIntoView({ block: "nearest" });
    const { x, bottom } = log.getBoundingClientRect();
    const isInSight = log.contains((log.getRootNode() as ShadowRoot).elementFromPoint(x + 2, bottom - 2));
    if (seat !== client.seat && !isInSight) onUnseen(`${name}: ${text}`);
  });

  return { element: h("section", "chat", log, form), stop };
}
