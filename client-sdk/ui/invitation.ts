import type {} from "lean-qr";
import { button, h, setText } from "./dom.ts";
import type { Translate } from "./texts.ts";

/** The room's code, its link to copy or share, and the link as a QR code. */
export function invitation(t: Translate, room: string, url: string): HTMLElement {
  const field = h("input", { value: url, readOnly: true, ariaLabel: t("link"), onfocus: () => field.select() });
  const copy = button(t("copy"), () => {
    field.select();
    // Unlike `navigator.clipboard`, this also works over plain http and inside another site's frame.
    if (document.execCommand("copy")) setText(copy, t("copied"));
  });
  const share = "share" in navigator && button(t("share"), () => navigator.share({ url }).catch(() => {}));
  const picture = h("canvas", { role: "img", ariaLabel: t("link"), hidden: true });
  // It is loaded apart, so that it does not hold up the lobby. If that fails, the link is still there.
  import("lean-qr/nano")
    .then(({ generate }) => {
      generate(url).toCanvas(picture, { on: [0, 0, 0], off: [255, 255, 255], pad: 3 });
      picture.hidden = false;
    })
    .catch(() => {});

  const words = h("section", "grow", h("h3", "", t("invite")), h("div", "code", room));
  return h("section", "", h("div", "row", words, picture), h("div", "row", field, copy, share));
}
