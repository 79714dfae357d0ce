import { button, h } from "./dom.ts";

/** A room's address on this page, with a button that copies it. */
export function shareLink(room: string): HTMLElement {
  const value = new URL(`?${new URLSearchParams({ room })}`, location.href).href;
  const link = h("input", { type: "text", readOnly: true, value, "aria-label": "Link to this room" });
  link.onfocus = () => link.select();

  const copy = button("Copy link", async () => {
    try {
      await navigator.clipboard.writeText(value);
      copy.textContent = "Copied";
      setTimeout(() => (copy.textContent = "Copy link"), 2000);
    } catch {
      // There is no clipboard on plain http, so the visitor gets the link selected.
      link.focus();
    }
  });
  return h("div", "joined", link, copy);
}
