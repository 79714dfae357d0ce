import { expect, test } from "vitest";
import { FreshRooms } from "../../devtools/vite/fresh-rooms.ts";

test("an edit of the rules moves the rooms that were in use, and neither new rooms nor the game's files", () => {
  const rooms = new FreshRooms();
  const used = ["/rooms/cave?auth=a.b", "/api/rooms/CAVE/replay", "/rooms/cave/again/2"];
  const files = ["/rooms/cave.png", "/src/rooms/cave/map.ts", "/?next=/rooms/cave", "/rooms/%ff"];
  const routes = (paths) => paths.map((path) => rooms.route(path));
  expect(routes([...used, ...files])).toEqual([...used, ...files]);
  rooms.rulesChanged();
  expect(routes(used)).toEqual([
    "/rooms/cave_edit1?auth=a.b",
    "/api/rooms/cave_edit1/replay",
    "/rooms/cave_edit1/again/2",
  ]);
  expect(routes([...files, "/rooms/attic"])).toEqual([...files, "/rooms/attic"]);
});
