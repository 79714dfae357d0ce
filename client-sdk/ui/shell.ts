import { RollroomError } from "../../core/errors.ts";
import { isLocalPage } from "../link/join-by-link.ts";
import { addShadow, button, type Child, h } from "./dom.ts";
import { ignoreDoubleTaps } from "./double-tap.ts";
import { STYLE } from "./style.ts";
import { type LobbyTexts, type Translate, textNameOf, translator } from "./texts.ts";

/** The layer over the page, with the one card in which every screen is shown. */
export interface Shell {
  t: Translate;
  /** Its class says where the card is: "cover" is in the middle, over a backdrop, and "result" is in the middle with none. */
  stage: HTMLElement;
  card: HTMLElement;
  /** Replaces the screen. */
  show(heading: HTMLElement, ...content: Child[]): void;
  /** Shows some buttons, and resolves with the name of the one that is pressed. */
  ask<Name extends keyof LobbyTexts>(question: string, answers: (Name | false)[], detail?: Child): Promise<Name>;
  remove(): void;
}

export function createShell(element: Element | null, texts?: Partial<LobbyTexts>): Shell {
  if (!element?.append) throw new RollroomError("bad_option", `The lobby needs an element to go in, not ${element}.`);
  const t = translator(texts);
  const root = addShadow(element, "rollroom-lobby", STYLE);
  const card = h("div", { role: "dialog" });
  const stage = root.appendChild(h("div", "", card));
  // Otherwise a game that binds Space or the arrows would take them from the card's controls.
  card.addEventListener("keydown", (event) => event.stopPropagation());
  const stopGuarding = ignoreDoubleTaps(root.host);
  card.setAttribute("aria-labelledby", "heading");

  function show(heading: HTMLElement, ...content: Child[]): void {
    stage.className = "stage cover";
    Object.assign(card, { className: "card", hidden: false });
    card.replaceChildren(
      Object.assign(heading, { id: "heading", tabIndex: -1 }),
      ...(content.filter(Boolean) as Node[]),
    );
    heading.focus({ preventScroll: true });
  }

  return {
    t,
    stage,
    card,
    show,
    ask: (question, answers, detail) =>
      new Promise((resolve) => {
        const buttons = answers
          .filter((name) => name !== false)
          .map((name, index) => button(t(name), () => resolve(name), index === 0 ? "primary" : ""));
        show(h("h2", "", question), detail, h("section", "", ...buttons));
      }),
    remove() {
      stopGuarding();
      root.host.remove();
    },
  };
}

/** The words for a player, and the message for an author where those words do not say enough. */
export function explain(t: Translate, error: Partial<RollroomError>) {
  const { code = "error", message, outdated } = error;
  const text = t(textNameOf(error));
  // A player who has typed another game's code has no use for the difference between the two definitions.
  const isForAuthor = !outdated && /^(game|needs|origin)_/.test(code) && (code !== "game_mismatch" || isLocalPage());
  return { text, detail: (text === t("error") || isForAuthor) && h("small", "", message) };
}
