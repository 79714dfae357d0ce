import { env } from "cloudflare:workers";
import { afterEach, expect, test } from "vitest";
import { openReplay } from "../../client-sdk/index.ts";
import { whispers } from "../sockets/games.ts";
import { hangUpAll, move, request, startStory, until } from "./caller.ts";
import { hooks, server } from "./server.ts";

afterEach(async () => {
  await hangUpAll();
  hooks.onMatchEnd = hooks.authorize = undefined;
});

test("the server's own code gets a secret game's replay, in a hook too, and no request does", async () => {
  let fromHook;
  hooks.onMatchEnd = async ({ room, match }, env) => {
    fromHook = await server.replay(env, room, match);
  };
  const [ann, bob] = await startStory("Hush-Hush", whispers);
  await move(ann, 0, 0, "psst");
  expect((await openReplay(whispers, await server.replay(env, "HUSH hush"))).length).toBe(1);
  await move(bob, 1, 1, "end");
  const replay = await openReplay(whispers, await until(() => fromHook));
  await replay.seek(2);
  expect(replay.fullState.words).toEqual(["psst", "end"]);

  const queries = ["", "?reader=server", "?match=1&reader=server", "?auth=x%26reader%3Dserver"];
  hooks.authorize = ({ auth }) => auth ?? true;
  for (const path of ["replay", "desync"].flatMap((route) => queries.map((query) => route + query))) {
    expect([path, (await request(`/rooms/hushhush/${path}`, { reader: "server" })).status]).toEqual([path, 403]);
  }
  expect((await request("/rooms/hushhush/replay?match=1%26reader%3Dserver")).status).toBe(400);

  await expect(server.desyncReport(env, "hushhush")).rejects.toMatchObject({ code: "bad_replay" });
  await expect(server.replay(env, "hushhush", 2)).rejects.toMatchObject({ code: "bad_replay" });
  await expect(server.replay(env, "hushhush", 0)).rejects.toMatchObject({ code: "bad_option" });
  await expect(server.replay(env, "nowhere")).rejects.toMatchObject({ code: "room_not_found" });
});
