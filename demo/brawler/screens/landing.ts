import { button, h } from "../../site/dom.ts";
import { forAuthors, gameCards } from "../../site/front-page.ts";
import { addressOf, go } from "../navigation.ts";
import { replayPicker } from "./replay.ts";
import { showcase } from "./showcase.ts";

export function landing(signal: AbortSignal): HTMLElement {
  const pitch = h(
    "div",
    "stack pitch",
    h("h1", {}, "Online, and it ", h("em", {}, "feels local")),
    h(
      "p",
      {},
      "Rollroom is multiplayer for web games, from rollback to turns, on Cloudflare Durable Objects. Try it here, or ",
      h("a", { href: "/manual/guides/first-game" }, "build your own game"),
      ".",
    ),
    button("Fight now", () => go({ play: "now" }), "primary huge"),
    h("p", "muted", "No account. A bot fights you until somebody drops in."),
  );
  return h(
    "div",
    "landing",
    h("section", "hero", pitch, showcase(signal)),
    gameCards(addressOf({ play: "now" })),
    h("h2", {}, "More of the brawler"),
    h("div", "panels", withFriends(), otherWays(), underTheHood()),
    forAuthors(),
  );
}

function withFriends(): HTMLElement {
  const code = h("input", { type: "text", required: true, placeholder: "Room code", "aria-label": "Room code" });
  code.autocapitalize = "none";
  code.spellcheck = false;
  const watch = h("button", {}, "Watch");
  const form = h("form", "joined", code, h("button", {}, "Join"), watch);
  form.onsubmit = (event) => {
    event.preventDefault();
    join(code.value, event.submitter === watch);
  };
  const create = button("Create a room", () => go({ play: "host" }));
  return panel(
    "With friends",
    "Make a room and send its link. Four can fight, people or bots, and more can watch.",
    create,
    form,
  );
}

/** A whole link will do as well as its code. One to another page of this site leads to that page's game. */
function join(codeOrLink: string, watching: boolean): void {
  const room = codeOrLink.match(/[?&]room=([^&]+)/)?.[1] ?? codeOrLink;
  const place = watching ? { room, watch: "" as const } : { room };
  const link = URL.canParse(codeOrLink) ? new URL(codeOrLink) : undefined;
  if (link?.origin === location.origin && link.pathname !== location.pathname) {
    location.assign(new URL(addressOf(place), link));
  } else go(place);
}

function otherWays(): HTMLElement {
  return panel(
    "More ways to play",
    "Wait a little for a stranger, practise offline, or share one keyboard or two gamepads.",
    button("Quick match", () => go({ play: "quick" })),
    h(
      "div",
      "row",
      button("Bot fight", () => go({ play: "bot" })),
      button("Couch play", () => go({ play: "couch" })),
    ),
  );
}

function underTheHood(): HTMLElement {
  return panel(
    "See how it works",
    "Add lag to a match and watch it roll back. Every fight is a replay, too.",
    h("a", { className: "button", href: "/lab/" }, "Open the lab"),
    ...replayPicker(),
  );
}

function panel(title: string, text: string, ...controls: HTMLElement[]): HTMLElement {
  return h("section", "panel stack", h("h3", {}, title), h("p", "muted", text), ...controls);
}
