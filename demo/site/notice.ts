import { type ErrorCode, RollroomError } from "rollroom";
import { button, h } from "./dom.ts";
import { GAMES } from "./games.ts";

interface Advice {
  title: string;
  /** By default, the error's own message. */
  text?: string;
  /** The label of a button that loads the page again. */
  retry?: string;
  watch?: boolean;
  /** Offers the same room on the pages of the site's other games. */
  otherGames?: boolean;
}

const OUT_OF_DATE: Advice = {
  title: "This page is out of date",
  text: "That match is of another version of the game. Reload to get the newest.",
  retry: "Reload",
};

const FOREIGN_ROOM: Advice = {
  title: "This room may be for another game",
  text: "If it is for this one, your page or the room is out of date. Reload to get the newest page.",
  retry: "Reload",
  otherGames: true,
};

const FOREIGN_REPLAY: Advice = {
  title: "This replay does not play here",
  text: "It is of another game, or of another version of this one.",
};

const ADVICE: Partial<Record<ErrorCode, Advice>> = {
  room_full: { title: "This room is full", text: "Every seat is taken.", watch: true, retry: "Try again" },
  kicked: { title: "The host removed you", text: "You are out of this room." },
  replaced: { title: "You are playing in another tab", text: "Your seat has moved there.", retry: "Play here instead" },
  seat_expired: { title: "You were away too long", text: "The room gave your seat up.", retry: "Join again" },
  room_not_found: { title: "There is no such room", text: "Check the code. A room that nobody uses is deleted." },
  bad_room: { title: "That is not a room code", text: "A code looks like bako-rimu-teza." },
  room_expired: { title: "This room has closed", text: "Nobody had played in it for a long time." },
  unreachable: { title: "The server did not answer", text: "Check your connection.", retry: "Try again" },
  overloaded: { title: "The server is too busy", text: "Give it a moment.", retry: "Try again" },
  over_quota: { title: "The server has reached its limit", text: "Come back later, or play offline." },
  bad_replay: { title: "There is no replay to show" },
  game_mismatch: OUT_OF_DATE,
  protocol_mismatch: OUT_OF_DATE,
};

export function waiting(title: string, text = "", ...actions: HTMLElement[]): HTMLElement {
  return notice(h("div", "spinner"), title, text, actions);
}

/** Says what went wrong, and offers the ways on. */
export function problem(error: unknown): HTMLElement {
  const query = new URLSearchParams(location.search);
  const known = error instanceof RollroomError ? adviceFor(error.code, query) : undefined;
  const message = error instanceof Error ? error.message : String(error);
  const {
    title,
    text = message,
    retry,
    watch,
    otherGames,
  }: Advice = known ?? { title: "That did not work", retry: "Try again" };
  const watching = query.has("watch");
  const actions = [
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
  if (code === "game_mismatch" && query.has("room")) return FOREIGN_ROOM;
  if (code === "game_mismatch" && query.has("replay")) return FOREIGN_REPLAY;
  return ADVICE[code];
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
