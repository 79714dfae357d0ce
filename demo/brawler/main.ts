import type { Screen } from "../site/slot.ts";
import { onNavigate, show } from "./navigation.ts";
import { landing } from "./screens/landing.ts";
import { offlineFight } from "./screens/offline.ts";
import { enterRoom, findMatch } from "./screens/online.ts";
import { fileReplay, roomReplay } from "./screens/replay.ts";

const MODES = new Map<string | null, Screen>([
  ["now", findMatch(1000)],
  ["quick", findMatch(15_000)],
  ["bot", offlineFight("bot")],
  ["couch", offlineFight("couch")],
  ["host", enterRoom()],
]);

/** The address says what to show, so every screen can be linked to and reloaded. */
function route(): void {
  const query = new URLSearchParams(location.search);
  const room = query.get("room");
  const replay = query.get("replay");
  if (room) show(enterRoom(room, query.has("watch")));
  else if (replay) show(roomReplay(replay, query.get("match")));
  else if (replay !== null) show(fileReplay(history.state));
  else show(MODES.get(query.get("play")) ?? landing);
}

onNavigate(route);
route();
