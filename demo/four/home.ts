import { fetchReplay, openReplay, type RollroomError, type Types } from "rollroom";
import type { FinishedGame, ListedPlayer, OpenGame, Standing } from "rollroom/records/client";
import { button, h } from "../site/dom.ts";
import { COLOURS, createBoard } from "./board.ts";
import { carrySeatsOver } from "./old-list.ts";
import { records } from "./records.ts";
import { four } from "./rules.ts";
import { showSheet } from "./sheet.ts";
import { formatChange, formatTimeLeft } from "./words.ts";

type Finished = FinishedGame<Types<typeof four>["result"]>;

/** What is above the lobby until the player is in a room: their games, and the ways to their records. */
export function home(): HTMLElement {
  const games = h("nav", { className: "my-games", "aria-label": "Your games" });
  async function refresh(): Promise<void> {
    const links = await openGameLinks().catch(() => [h("a", { href: "" }, "They could not be loaded. Try again")]);
    games.replaceChildren(h("span", "muted", "Your games"), ...links);
  }
  refresh();
  // A move may have come, or a rematch begun, while the player was in another tab or app.
  document.addEventListener("visibilitychange", () => games.isConnected && !document.hidden && refresh());
  return h(
    "div",
    "home",
    games,
    h(
      "div",
      "shortcuts",
      button("Leaderboard", () => showSheet("Leaderboard", leaderboard), "small"),
      button("Past games", () => showSheet("Past games", pastGames), "small"),
      button("Other device", () => showSheet("Play on another device", transfer), "small"),
    ),
  );
}

function opponentIn(players: ListedPlayer[]): string | undefined {
  const other = players.find(({ you }) => !you);
  return other && (other.bot ? "The bot" : (other.name ?? COLOURS[other.seat]));
}

async function openGameLinks(): Promise<HTMLElement[]> {
  await carrySeatsOver();
  const games: OpenGame[] = [];
  let after: string | undefined;
  do {
    const page = await records.openGames(four, after);
    games.push(...page.items);
    after = page.next;
  } while (after);
  games.sort((a, b) => Number(b.yourTurn) - Number(a.yourTurn));
  return games.map((game) => {
    const href = `?${new URLSearchParams({ room: game.room })}`;
    const name = h("b", {}, opponentIn(game.players) ?? game.room);
    return h("a", { className: "button", href }, name, h("small", {}, newsOf(game)));
  });
}

function newsOf({ phase, yourTurn, deadline }: OpenGame): string {
  if (phase !== "playing") return phase === "ended" ? "finished" : "waiting for a friend";
  return `${yourTurn ? "your move" : "their move"}${deadline ? `, ${formatTimeLeft(deadline - Date.now())}` : ""}`;
}

async function leaderboard(): Promise<HTMLElement[]> {
  const { top, you } = await records.leaderboard(four);
  const line = ({ place, name, points, you }: Standing) =>
    h("li", { "aria-current": !!you }, h("span", "muted", `${place}`), h("b", {}, name ?? "No name"), `${points}`);
  const yours = you
    ? `You are number ${you.place.toLocaleString("en")}, with ${you.points} points.`
    : "Play a quick match against a person to get a rating.";
  return [
    h("p", {}, yours),
    top.length > 0 ? h("ol", "lines", ...top.map(line)) : h("p", "muted", "Nobody has one yet."),
  ];
}

async function pastGames(): Promise<HTMLElement[]> {
  const list = h("ol", "lines");
  const more = button("Show more", () => addPage().catch(() => more.replaceChildren("Try again")), "small");
  let after: string | undefined;
  async function addPage(): Promise<void> {
    more.disabled = true;
    const page = await records.finishedGames(four, after).finally(() => {
      more.disabled = false;
    });
    list.append(...page.items.map(pastGame));
    after = page.next;
    more.hidden = !after;
  }
  await addPage();
  return list.firstChild ? [list, more] : [h("p", "muted", "You have not finished a game yet.")];
}

function pastGame(game: Finished): HTMLElement {
  const { result, players, endedAt } = game;
  const { seat, change } = players.find(({ you }) => you) as ListedPlayer;
  const outcome = !result ? "Ended" : result.winner === null ? "Drawn" : result.winner === seat ? "Won" : "Lost";
  const day = new Date(endedAt).toLocaleDateString("en", { month: "short", day: "numeric" });
  const note = [day, outcome, change !== undefined && formatChange(change)].filter(Boolean).join(" · ");
  const who = h("div", {}, h("b", {}, opponentIn(players) ?? ""), h("small", "muted", note));
  return h(
    "li",
    {},
    who,
    button("Replay", () => showSheet("Replay", () => replayOf(game)), "small"),
  );
}

async function replayOf({ room, match }: Finished): Promise<HTMLElement[]> {
  const file = await fetchReplay({ ...records.options, room, match }).catch((error: RollroomError) => {
    throw ["room_not_found", "bad_replay"].includes(error.code) ? new Error("This replay is no longer kept.") : error;
  });
  const replay = await openReplay(four, file);
  const board = createBoard();
  const [min, max] = [replay.firstFrame, replay.length].map(String);
  const slider = h("input", { type: "range", min, max, value: max, "aria-label": "Move" });
  function show(): void {
    replay.seek(slider.valueAsNumber);
    board.update({ state: replay.state });
  }
  slider.oninput = show;
  board.element.inert = true;
  show();
  return [board.element, slider];
}

async function transfer(): Promise<HTMLElement[]> {
  const [link, id] = await Promise.all([records.transferLink(), records.id()]);
  const field = h("input", { type: "text", value: link, readOnly: true, "aria-label": "Link for your other device" });
  const copy = button("Copy", () => {
    field.select();
    if (document.execCommand("copy")) copy.textContent = "Copied";
  });
  return [
    h("p", {}, "Open this link there, and your games and rating are on both. It works once, for ten minutes."),
    h("div", "joined", field, copy),
    h("p", "muted", "Whoever opens it can play as you, so send it to nobody else."),
    h("small", "muted", `Your player id is ${id}.`),
  ];
}
