import { button, fill, h } from "../site/dom.ts";

/** Shows a dialog at once, and in it what `load` gives, or why it could not. */
export function showSheet(title: string, load: () => Promise<HTMLElement[]>): void {
  const body = h("div", "stack", h("p", "muted", "Loading…"));
  const close = button("Close", () => sheet.close(), "small");
  const sheet = h(
    "dialog",
    { className: "panel sheet", "aria-label": title },
    h("header", {}, h("h2", {}, title), close),
    body,
  );
  sheet.onclose = () => sheet.remove();
  document.body.appendChild(sheet).showModal();
  load().then(
    (content) => fill(body, ...content),
    (error) => fill(body, h("p", { className: "refusal", role: "alert" }, error.message)),
  );
}
