import type { Page } from "../../shapes.ts";
import type { Now, ShownMatch } from "../shapes.ts";
import { act, download, get } from "./api.ts";
import { action, type Child, h, pagedList, refresh, tile, userLink, when } from "./dom.ts";

export const ENDINGS: Record<string, string> = {
  finished: "Finished",
  abandoned: "Abandoned",
  desync: "Desync",
  too_long: "Too long",
  game_error: "Crashed",
};

function playerItem({ seat, user, name, bot, left, change }: ShownMatch["players"][number]): HTMLElement {
  const label = name ?? `Seat ${seat}`;
  const notes = [bot && "bot", left, change !== undefined && (change < 0 ? `−${-change}` : `+${change}`)].filter(
    Boolean,
  );
  const who = user === undefined ? h("bdi", "", label) : userLink(user, label);
  return h("span", "", who, notes.length > 0 && h("small", "muted", ` ${notes.join(", ")}`));
}

function matchRow(match: ShownMatch): HTMLElement {
  const { id, room, number, game, version, reason, isRunning, fault, live } = match;
  const state = isRunning ? "Running" : (ENDINGS[reason ?? ""] ?? "No result");
  const file = (label: string, path: string, kind: string) =>
    action(label, () => download(path, { id }, `${room}-${kind}-${number}.rollroom`));
  async function close(): Promise<void> {
    if (!confirm(`Close ${room}? Its match ends, and nobody can come back.`)) return;
    await act("close", { id });
    refresh();
  }
  const audience = live && ` · ${live.online} online${live.spectators ? `, ${live.spectators} watching` : ""}`;
  return h(
    "li",
    "",
    h(
      "div",
      "about",
      h("div", "row", h("b", "", `${game} v${version}`), h("span", `badge ${isRunning ? "running" : reason}`, state)),
      h("div", "row players", ...match.players.map(playerItem)),
      fault && h("p", "fault", h("b", "", fault.kind === "crash" ? "Crash: " : "Desync: "), fault.cause),
      h("small", "muted", `${when(match.startedAt)} · ${room}, match ${number}`, audience),
    ),
    h(
      "div",
      "row actions",
      file("Replay", "replay", "replay"),
      fault?.hasReport && file("Report", "desyncReport", "desync"),
      isRunning && action("Close room", close, "danger"),
    ),
  );
}

export async function matchList(path: string, ifEmpty: string, user?: string): Promise<HTMLElement> {
  const load = (after?: string) => get<Page<ShownMatch>>(path, { user, after });
  return pagedList(await load(), load, matchRow, ifEmpty);
}

export async function nowScreen(): Promise<Child[]> {
  const load = (after?: string) => get<Now>("now", { after });
  const now = await load();
  const figure = (count: number) => count.toLocaleString() + (now.isCapped ? "+" : "");
  return [
    h("div", "tiles", tile(figure(now.matches), "Running matches"), tile(figure(now.people), "People at their start")),
    pagedList(now, load, matchRow, "No match is running."),
  ];
}

export const matchesScreen = async () => [await matchList("matches", "No match has been played yet.")];

export const faultsScreen = async () => [
  h("p", "muted", "To see which field differed, give a report to ", h("code", "", "npx rollroom desync"), "."),
  await matchList("faults", "No match has crashed or desynced."),
];
