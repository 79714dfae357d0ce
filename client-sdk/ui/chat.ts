import type { Client } from "../client.ts";
import { h, submitting } from "./dom.ts";
import { nameOf } from "./seat-list.ts";
import type { Translate } from "./texts.ts";

const MAX_LINES = 100;
const MAX_LENGTH = 200;

/** Sends and shows messages of the form `{ text }`. `onLine` hears of each one that someone else said. */
export function chat(t: Translate, client: Client, onLine: (line: string) => void) {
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
    if (seat !== client.seat) onLine(`${name}: ${text}`);
  });

  return { element: h("section", "chat", log, form), stop };
}
