import { button, h } from "./dom.ts";
import type { Translate } from "./texts.ts";

/** Asks before something that cannot be undone. */
export function confirmation(t: Translate) {
  const element = h("dialog", { className: "card", role: "alertdialog" });
  let stillApplies = () => true;

  return {
    element,
    /** The question is withdrawn once `applies` is false, as when the player whom it names has gone. */
    ask(question: string, verb: string, act: () => void, applies: () => boolean): void {
      const answer = (label: string, then?: () => void, className = "") =>
        button(label, () => [element.close(), then?.()], `grow ${className}`);
      stillApplies = applies;
      element.ariaLabel = question;
      element.replaceChildren(
        h("h2", "", question),
        h("footer", "", answer(t("cancel")), answer(verb, act, "primary")),
      );
      element.showModal();
    },
    update(): void {
      if (element.open && !stillApplies()) element.close();
    },
  };
}

export type Confirmation = ReturnType<typeof confirmation>;
