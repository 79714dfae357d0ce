import { type ErrorCode, RollroomError } from "rollroom";
import { describeError } from "rollroom/ui";
import { button, h } from "./dom.ts";
import { GAMES } from "./games.ts";

interface Advice {
  /** By default, what the ready-made lobby says of the error. */
  title?: string;
  /** By default, the error's own message. */
  text?: string;
  /** The label of a button that loads the page again. */
  retry?: string;
  watch?: boolean;
  /** The server is no use now, so it offers a fight that needs none. */
  offline?: boolean;
  /** Offers the same room on the pages of the site's other games. */
  otherGames?: boolean;
}

const OUT_OF_DATE: Advice = { text: "Reload to get the newest page.", retry: "Reload" };

const FOREIGN_ROOM: Advice = {
  text: "Try it in another game, or reload to get the newest page.",
  retry: "Reload",
  otherGames: true,
};

const FOREIGN_REPLAY: Advice = {
  title: "This replay does not play here.",
  text: "It is of another game, or of another version of this one.",
};

const ADVICE: Partial<Record<ErrorCode, Advice>> = {
  room_full: { text: "", watch: true, retry: "Try again" },
  kicked: { text: "" },
  replaced: { text: "Your seat has moved there.", retry: "Play here instead" },
  seat_expired: { text: "", retry: "Join again" },
  room_not_found: { text: "The link may have been cut short, or the room has closed." },
  bad_room: { text: "A code looks like bako-rimu-teza." },
  room_expired: { text: "Nobody had played in it for a long time." },
  unreachable: { text: "Check your connection.", retry: "Try again", offline: true },
  overloaded: { text: "", retry: "Try again", offline: true },
  over_quota: { text: "", offline: true },
  bad_replay: { title: "There is no replay to show." },
  protocol_mismatch: OUT_OF_DATE,
};

export function waiting(title: string, text = "", ...actions: HTMLElement[]): HTMLElement {
  return notice(h("div", "spinner"), title, text, actions);
}

export function question(title: string, text: string, ...answers: HTMLElement[]): HTMLElement {
  return notice(h("div", { className: "alarm", "aria-hidden": true }, "?"), title, text, answers);
}

/** Says what went wrong, and offers the ways on. */
export function problem(error: unknown, playOffline?: () => void): HTMLElement {
  const query = new URLSearchParams(location.search);
  const known = error instanceof RollroomError ? adviceFor(error.code, query) : undefined;
  const message = error instanceof Error ? error.message : String(error);
  const advice = known ?? { retry: "Try again" };
  const { title = describeError(error), text = message, retry, watch, offline, otherGames } = advice;
  const watching = query.has("watch");
  const actions = [
    ...(offline && playOffline ? [button("Fight a bot offline", playOffline)] : []),
    ...(otherGames ? linksToOtherGames() : []),
    ...(watch && !watching ? [h("a", { className: "button", href: `${location.search}&watch` }, "Watch")] : []),
    ...(retry ? [button(retry, () => location.reload())] : []),
    h("a", { className: "button", href: location.pathname }, "Home"),
  ];
  actions[0].classList.add("primary");
  return notice(h("div", { className: "alarm", "aria-hidden": true }, "!"), title, text, actions);
}

/** A room or a replay that the visitor brought can be of any game, so a mismatch need not be this page's fault. */
function adviceFor(code: ErrorCode, query: URLSearchParams): Advice | undefined {
  if (code !== "game_mismatch") return ADVICE[code];
  if (query.has("room")) return FOREIGN_ROOM;
  return query.has("replay") ? FOREIGN_REPLAY : { ...OUT_OF_DATE, title: "This page is out of date." };
}

function linksToOtherGames(): HTMLElement[] {
  return GAMES.filter(({ path }) => path !== location.pathname).map(({ path, name }) =>
    h("a", { className: "button", href: path + location.search }, `Try ${name}`),
  );
}

function notice(icon: HTMLElement, title: string, text: string, actions: HTMLElement[]): HTMLElement {
  const content = [icon, h("h1", {}, title), h("p", "muted", text), h("div", "row", ...actions)];
  return h("section", { className: "notice", role: "status" }, ...content);
}
