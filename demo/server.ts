import { createServerWithRecords, ranking } from "rollroom/records";
import { brawler } from "./brawler/rules/index.ts";
import { brawlerVersion1, brawlerVersion2 } from "./brawler/rules/old-versions.ts";
import { eights } from "./eights/rules.ts";
import { eightsVersion1 } from "./eights/version-1.ts";
import { four } from "./four/rules.ts";
import { fourVersion1 } from "./four/version-1.ts";
import { sumo } from "./sumo/rules.ts";
import { sumoVersion1 } from "./sumo/version-1.ts";

const OLD_VERSIONS = [brawlerVersion1, brawlerVersion2, fourVersion1, eightsVersion1, sumoVersion1];

const server = createServerWithRecords<{ ASSETS: { fetch(url: URL): Promise<Response> } }>({
  games: [brawler, four, eights, sumo, ...OLD_VERSIONS],
  rated: [ranking(four, { place: (seat, { winner }) => (seat === winner ? 1 : 2) })],
});

// The assets' own `not_found_handling` would also answer a browser that asks for the console or a replay.
server.app.notFound(async ({ req, env }) => {
  if (!req.header("Accept")?.includes("text/html")) return new Response("Not found", { status: 404 });
  const page = await env.ASSETS.fetch(new URL("/not-found/", req.url));
  return new Response(page.body, { status: 404, headers: { "Content-Type": "text/html; charset=utf-8" } });
});

export const { Room, Matchmaker } = server;
export default server.app;
