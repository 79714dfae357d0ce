import type {} from "lean-qr";
import { button, h, setText } from "./dom.ts";
import { type LobbyTexts, translator } from "./texts.ts";

/**
 * Makes the lobby's invitation for a screen of your own: the room's code, its link to copy or share, and the link as a
 * QR code. It has no styles, and its class is `rollroom-invitation`. With no `link`, it shows only the code.
 */
export function createInvitation(client: { room: string; link?: string }, texts?: Partial<LobbyTexts>): HTMLElement {
  const t = translator(texts);
  const url = client.link;
  const words = h("header", "", h("h3", "", t("invite")), h("code", "", client.room));
  if (!url) return h("section", "rollroom-invitation", words);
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

  return h("section", "rollroom-invitation", words, picture, h("footer", "", field, copy, share));
}
