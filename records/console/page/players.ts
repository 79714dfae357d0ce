import type { Page } from "../../shapes.ts";
import type { Ban, ShownLeaderboard, ShownUser } from "../shapes.ts";
import { act, download, get } from "./api.ts";
import { action, type Child, empty, h, pagedList, refresh, tile, userLink, when } from "./dom.ts";
import { matchList } from "./matches.ts";

export const playersScreen = (user?: string) => (user ? userScreen(user) : overview());

async function overview(): Promise<Child[]> {
  const loadBans = (after?: string) => get<Page<Ban>>("bans", { after });
  const [bans, boards] = await Promise.all([loadBans(), get<ShownLeaderboard[]>("leaderboards")]);
  const id = h("input", { ariaLabel: "A user's id", placeholder: "A user's id", required: true });
  const search = h("form", "row", id, h("button", "", "Find"));
  search.onsubmit = (event) => {
    event.preventDefault();
    location.hash = `players/${encodeURIComponent(id.value.trim())}`;
  };
  const banRow = ({ user, since }: Ban) => h("li", "", userLink(user, user), h("small", "muted", when(since)));
  return [
    search,
    h("h2", "", "Banned"),
    pagedList(bans, loadBans, banRow, "Nobody is banned."),
    ...boards.flatMap(board),
  ];
}

function board({ game, players }: ShownLeaderboard): Child[] {
  const rows = players.map(({ user, name, points, played }, index) =>
    h(
      "li",
      "",
      h("span", "", `${index + 1}. `, userLink(user, name ?? "No name")),
      h("small", "muted", `${points} points, ${played} played`),
    ),
  );
  const list = rows.length > 0 ? h("ul", "list", ...rows) : empty("No rated match has been played.");
  return [h("h2", "", `The best at ${game}`), list];
}

async function userScreen(user: string): Promise<Child[]> {
  const [{ bannedAt, ratings }, matches] = await Promise.all([
    get<ShownUser>("user", { user }),
    matchList("user-matches", "No match of this user is recorded.", user),
  ]);
  const change = (label: string, path: string, question: string) =>
    action(label, async () => confirm(question) && act(path, { user }).then(refresh), "danger");
  return [
    h("h2", "", user),
    bannedAt !== undefined && h("p", "fault", `Banned since ${when(bannedAt)}.`),
    h(
      "div",
      "row",
      action("Export", () => download("export", { user }, "user.json")),
      bannedAt === undefined
        ? change("Ban", "ban", "Ban this user, and remove them from their rooms now?")
        : change("Unban", "unban", "Let this user play again?"),
      change("Erase", "erase", "Erase this user's data, and every room that they played in? This cannot be undone."),
    ),
    ratings.length > 0 &&
      h("div", "tiles", ...ratings.map(({ game, points, played }) => tile(`${points}`, `${game}, ${played} played`))),
    matches,
  ];
}
