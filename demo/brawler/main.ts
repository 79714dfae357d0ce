import type { Screen } from "../site/slot.ts";
import { show } from "./navigation.ts";
import { landing } from "./screens/landing.ts";
import { botFight, couchFight, fightNow } from "./screens/offline.ts";
import { enterRoom, findMatch } from "./screens/online.ts";
import { roomReplay } from "./screens/replay.ts";

const MODES = new Map<string | null, Screen>([
  ["now", fightNow],
  ["bot", botFight],
  ["couch", couchFight],
  ["quick", findMatch],
  ["host", enterRoom()],
]);

/** The address says what to show, so every screen can be linked to and reloaded. */
function route(): void {
  const query = new URLSearchParams(location.search);
  const room = query.get("room");
  const replay = query.get("replay");
  if (room) show(enterRoom(room, query.has("watch")));
  else if (replay) show(roomReplay(replay));
  else show(MODES.get(query.get("play")) ?? landing);
}

window.addEventListener("popstate", route);
route();
