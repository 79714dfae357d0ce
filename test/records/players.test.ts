import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { startServer } from "../support/server.ts";
import { endOf, newCredential, SECRET, SERVER } from "./fixtures.ts";
import { duel, melee, race, raceWith } from "./games.ts";
import { harness, until } from "./harness.ts";

let server;
const { post, rows, person, startMatch, winDuel, state, finished, dump, owner } = harness(() => server);
const account = (name) => person(name, `account ${name}`);
const pointsOf = async (who, game = duel) => (await who.leaderboard(game)).you;
const DAY_MS = 86_400_000;

beforeAll(async () => {
  server = await startServer(SERVER);
  await owner("bans");
});
afterEach(() => state({ database: "up" }));
afterAll(() => server?.stop());

/** Moves the server's clock on, past every wait for a hook's retry and every count of a minute. */
const skip = async (ms = 61_000) => state({ skippedMs: (await state()).skippedMs + ms });
/** A room does what is due when it is asked anything. */
const poke = ({ room }) => fetch(`${server.url}/rooms/${room}`);

describe("a guest", () => {
  test("is stored nowhere until they sit down, and then never by their credential or to an opponent", async () => {
    const [ann, bob] = [person("Ann"), person("Bob")];
    const { rowsWritten } = await state();
    const ids = await Promise.all([ann.id(), bob.id()]);
    await ann.leaderboard(duel);
    expect([(await state()).rowsWritten, ids[0] === ids[1]]).toEqual([rowsWritten, false]);

    const clients = await startMatch(duel, [ann, bob]);
    const [first, second] = clients[0].seat === 0 ? [ann, bob] : [bob, ann];
    const open = await until(async () => (await first.openGames(duel)).items[0]);
    expect(open).toMatchObject({ room: clients[0].roomKey, phase: "playing", yourTurn: true });
    expect(Math.round((open.deadline - Date.now()) / 600_000)).toBe(6);
    await expect.poll(() => second.openGames(duel)).toMatchObject({ items: [{ yourTurn: false }] });
    await winDuel(clients);
    const seen = [await finished(ann), await ann.leaderboard(duel), open, await ann.openGames(duel)];
    expect(seen[0][0].players.find(({ you }) => you)).toMatchObject({ name: "Ann", change: 138 });
    expect(seen[3].items).toEqual([]);
    expect(JSON.stringify(seen)).not.toContain("guest-");

    const code = (await ann.transferLink("https://game.example/")).split("#transfer=")[1];
    const stored = JSON.stringify(await dump()) + server.log;
    expect(stored).toContain(ids[0]);
    for (const secret of [ann.auth.slice(6), Buffer.from(ann.auth).toString("hex"), code])
      expect(stored).not.toContain(secret);
    await expect(person("Thief", ids[0]).id()).rejects.toMatchObject({ code: "unauthorized" });
  });

  test("moves by a link that works once, for ten minutes, until there is a newer one", async () => {
    const ann = person("Ann");
    const offer = async () => (await ann.transferLink("https://game.example/")).split("#transfer=")[1];
    const accept = (code) => post("/records/accept-transfer", { code });
    const [older, code] = [await offer(), await offer()];
    const answers = await Promise.all([older, code, code].map(accept));
    expect(answers.map((answer) => answer.code ?? answer).sort()).toEqual(["bad_token", "bad_token", ann.auth]);
    const late = await offer();
    await skip(600_001);
    expect(await accept(late)).toMatchObject({ code: "bad_token" });
    await expect(account("cy").transferLink("https://game.example/")).rejects.toMatchObject({ code: "not_allowed" });
  });

  test("is counted by address, however many there are", async () => {
    await skip();
    const outcome = (promise) => promise.then(() => "done").catch(({ code }) => code);
    const ask = (path) => fetch(server.url + path, { headers: { Authorization: `Bearer ${newCredential()}` } });
    const links = [];
    for (let count = 0; count < 11; count++)
      links.push(await outcome(person("").transferLink("https://game.example/")));
    expect(links).toEqual([...Array(10).fill("done"), "rate_limited"]);
    const codes = [];
    for (let count = 0; count < 61; count++) codes.push((await ask("/short-code")).status);
    expect(codes).toEqual([...Array(60).fill(200), 429]);
    const refusals = await Promise.all(Array.from({ length: 180 }, async () => (await ask("/short-code")).json()));
    expect(refusals.filter(({ message }) => message.includes("240 seats and visits"))).toHaveLength(1);
    await skip();
  });
});

test("bad input is refused with its cause", async () => {
  const answers = [
    await post("/records/block", { room: "a", match: 1, player: -1, blocked: true }),
    await post("/records/accept-transfer", { code: "x".repeat(5000) }),
    await (await fetch(`${server.url}/records/leaderboard`)).json(),
  ];
  expect(answers.map(({ message }) => /valid (\w+)/.exec(message)[1])).toEqual(["player", "JSON", "game"]);
});

describe("a result", () => {
  test("counts once, however often and in whatever order its hooks come, and beside others of the same player", async () => {
    const ends = ["b1", "b2", "b3", "b4"].map((other) => endOf(["busy", other]));
    await Promise.all([...ends, ...ends].map((end) => post("/test/hook", end)));
    await Promise.all(ends.map((end) => post("/test/hook", { ...end, reason: undefined })));
    for (const other of ["c1", "c2", "c3", "c4"]) await post("/test/hook", endOf(["calm", other]));
    const [busy, calm] = await Promise.all([pointsOf(account("busy")), pointsOf(account("calm"))]);
    expect([busy.played, busy.points]).toEqual([4, calm.points]);
    expect((await account("busy").finishedGames(duel)).items).toHaveLength(4);
    expect(await rows("SELECT * FROM seats WHERE user = 'busy'")).toEqual([]);
  });

  test("among friends is listed, and not rated", async () => {
    const people = [person("Ann"), person("Bob")];
    await winDuel(await startMatch(duel, people, "connect"));
    expect(await finished(people[0])).toMatchObject([{ reason: "finished" }]);
    expect(await pointsOf(people[0])).toBeUndefined();
  });

  test.each(["down", "silent"])(
    "arrives later if the database is %s, and the match goes on meanwhile",
    async (database) => {
      const people = [person("Ann"), person("Bob")];
      const { ends } = await state({ database });
      const clients = await startMatch(duel, people);
      await winDuel(clients);
      await until(async () => (await state()).ends.length > ends.length);
      await state({ database: "up" });
      expect(await pointsOf(people[0])).toBeUndefined();
      await skip();
      await poke(clients[0]);
      await expect.poll(() => pointsOf(people[0])).toMatchObject({ points: 1138, played: 1 });
    },
  );

  test.each([
    ["before its hook has written", "silent", undefined],
    ["after its hook has written, and before the room knows", "mute", 1],
  ])("counts once after a SIGKILL %s", async (_, database, playedBefore) => {
    const people = [person("Ann"), person("Bob")];
    const clients = await startMatch(duel, people);
    await until(async () => (await owner("now")).items.some(({ room }) => room === clients[0].roomKey));
    const { held, skippedMs } = await state({ database });
    await winDuel(clients);
    await until(async () => (await state()).held > held);
    for (const client of clients) client.close();
    await server.restart();
    expect((await pointsOf(people[0]))?.played).toBe(playedBefore);

    await state({ skippedMs: skippedMs + 61_000 });
    await poke(clients[0]);
    await until(async () => (await state()).ends.some((id) => id.startsWith(clients[0].roomKey)));
    await finished(people[0]);
    const standings = await Promise.all(people.map((one) => pointsOf(one)));
    expect(standings).toMatchObject([
      { points: 1138, played: 1 },
      { points: 927, played: 1 },
    ]);
  });
});

describe("quick match", () => {
  /** Starts each search once the one before has had time to reach the queue, or to be answered. */
  async function searchInTurn(game, people, options) {
    const searches = [];
    for (const one of people) {
      const stop = new AbortController();
      const search = { who: one, client: undefined, cancel: () => stop.abort() };
      onTestFinished(search.cancel);
      one.quickMatch(game, { signal: stop.signal, ...options }).then(
        (client) => Object.assign(search, { client }),
        () => {},
      );
      searches.push(search);
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
    return searches;
  }

  test("pairs by rating", async () => {
    await Promise.all(
      ["s1", "s2"].map((user) =>
        rows(`INSERT INTO ratings VALUES ('${user}', 'duel', '', 40, 2, 2360, 9, ${Date.now()}, 0)`),
      ),
    );
    const [strong, novice, other] = await searchInTurn(duel, [account("s1"), person("Novice"), account("s2")], {
      region: "a",
    });
    await until(() => strong.client && other.client);
    expect([strong.client.room, novice.client]).toEqual([other.client.room, undefined]);
  });

  test("keeps a blocked opponent out of new matches and of running ones, until the block is taken back", async () => {
    const [ann, pest] = [account("ann"), account("pest")];
    await post("/test/hook", endOf(["ann", "pest"]));
    const [match] = await finished(ann);
    await expect(ann.block(match, 0)).rejects.toMatchObject({ code: "not_allowed" });
    await ann.block(match, 1);
    const options = { region: "b", backfill: true };
    const [one, other, third] = await searchInTurn(melee, [ann, pest, person("Cy")], options);
    await until(() => third.client?.status === "playing" && (one.client ?? other.client));
    const outsider = one.client ? other : one;
    expect(outsider.client).toBeUndefined();
    outsider.cancel();

    // The room is on offer before the outsider asks for it, and has a seat left afterwards.
    const { room } = third.client;
    expect((await person("Di").quickMatch(melee, options)).room).toBe(room);
    await expect(outsider.who.quickMatch(melee, { ...options, timeout: 1000 })).rejects.toMatchObject({
      code: "no_match",
    });
    expect((await person("Ed").quickMatch(melee, options)).room).toBe(room);
    await ann.unblock(match, 1);
    expect(await rows("SELECT * FROM blocks")).toEqual([]);
  });
});

test("a place below the best hundred is counted too, and lists are paged", async () => {
  await rows(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 150)
    INSERT INTO ratings SELECT 'r' || i, 'race', NULL, 25, 8, 2000 - i, 1, ${Date.now()}, 0 FROM n`);
  await rows("UPDATE chores SET due_at = 0");
  await post("/test/chores");
  const places = await Promise.all(["r1", "r100", "r101", "r137"].map((user) => pointsOf(account(user), race)));
  expect(places.map(({ place }) => place)).toEqual([1, 100, 101, 137]);

  const ends = Array.from({ length: 23 }, (_, index) =>
    endOf(["keen", "r1"], { startedAt: Date.now() - 1000 * index }),
  );
  for (const end of ends) await post("/test/hook", end);
  const first = await account("keen").finishedGames(duel);
  const second = await account("keen").finishedGames(duel, first.next);
  expect([...first.items, ...second.items].map(({ room }) => room)).toEqual(ends.map(({ room }) => room));
  expect([first.items.length, second.next]).toEqual([20, undefined]);
});

describe("the owner", () => {
  const codeOf = (client) => client.getSnapshot().error?.code;

  test("bans a user in a lobby and in a match that they dropped into, and can lift the ban", async () => {
    await skip();
    const cheat = account("cheat");
    await post("/test/hook", endOf(["cheat", "victim"]));
    const [host] = await startMatch(melee, [person("Ann"), person("Bob")], "connect");
    const places = [await cheat.connect(melee, { room: host.room }), await cheat.connect(duel)];
    await expect.poll(() => rows("SELECT room FROM seats WHERE user = 'cheat'")).toHaveLength(2);
    const isListed = async () => (await person("").leaderboard(duel)).top.some(({ name }) => name === "cheat");
    await owner("ban", { user: "cheat" });
    await expect.poll(() => places.map(codeOf)).toEqual(["kicked", "kicked"]);
    await expect(cheat.connect(duel)).rejects.toMatchObject({ code: "unauthorized" });
    expect([host.status, await isListed()]).toEqual(["playing", false]);

    await state({ database: "down" });
    const sneaked = await cheat.connect(duel);
    await state({ database: "up" });
    await skip();
    await poke(sneaked);
    await expect.poll(() => codeOf(sneaked)).toBe("kicked");

    await owner("unban", { user: "cheat" });
    expect([(await cheat.connect(duel)).status, await isListed()]).toEqual(["lobby", true]);
  });

  test("bans a user who only watches, in a room or behind its relay, or runs a shared screen", async () => {
    const [heckler, fan] = [account("heckler"), account("fan")];
    const [{ room }] = await startMatch(duel, [person("Ann"), person("Bob")]);
    const watch = (who) => who.connect(duel, { room, spectate: true });
    const places = [
      await watch(heckler),
      await watch(heckler),
      await heckler.connect(duel, { spectate: true, host: true }),
    ];
    const other = await watch(fan);
    expect((await owner("export?user=heckler")).visits).toHaveLength(2);
    await owner("ban", { user: "heckler" });
    await expect.poll(() => places.map(codeOf)).toEqual(["kicked", "kicked", "kicked"]);
    expect(other.status).toBe("playing");
    await owner("erase", { user: "heckler" });
    expect([await rows("SELECT user FROM visits"), other.status]).toEqual([[{ user: "fan" }], "playing"]);
  });

  test("sees a crash on one page, though the match went on", async () => {
    const broken = raceWith((_, frame) => {
      if (frame === 5) throw new Error("The wheels came off here.");
    });
    const sound = await person("Ann").connect(race);
    const crashed = await person("Bob").connect(broken, { room: sound.room });
    await until(() => crashed.status === "closed");
    sound.setInput({ win: true });
    const fault = { kind: "crash", cause: expect.stringContaining("The wheels came off here.") };
    await expect.poll(() => owner("faults")).toMatchObject({ items: [{ reason: "finished", fault }] });
  });

  test("erases a user for good, with any number of rooms, and spares a room that has taken one's code", async () => {
    const ends = Array.from({ length: 52 }, () => endOf(["gone", "stays"]));
    for (const end of ends) await post("/test/hook", end);
    await account("stays").block(ends[0], 0);
    const heir = await person("Heir").connect(duel, { room: ends[0].room, create: true });
    const exported = await owner("export?user=gone");
    expect([exported.matches.length, exported.ratings[0].played]).toEqual([52, 52]);
    expect(JSON.stringify(exported)).not.toContain('"user":"stays"');

    expect([await owner("erase", { user: "gone" }), await owner("erase", { user: "gone" })]).toEqual([
      { next: "more" },
      {},
    ]);
    await post("/test/hook", endOf(["gone", "stays"]));
    expect(JSON.stringify(await dump())).not.toContain("gone");
    expect([heir.status, (await pointsOf(account("stays"))).played]).toEqual(["lobby", 53]);
  });

  test("alone gets in: by the secret, or on the local server if there is none", async () => {
    const status = async (path, headers = {}, method = "GET") =>
      (await fetch(server.url + path, { headers, method, body: method === "POST" ? '{"user":"ann"}' : undefined }))
        .status;
    const bearer = (secret) => ({ Authorization: `Bearer ${encodeURIComponent(secret)}` });
    const tries = [{}, bearer(""), bearer(SECRET.slice(0, -1)), bearer(`${SECRET}x`), bearer(SECRET)];
    expect(await Promise.all(tries.map((headers) => status("/console/matches", headers)))).toEqual([
      401, 401, 401, 401, 200,
    ]);

    await server.restart({ CONSOLE_SECRET: "short" });
    expect([await status("/console"), await status("/console/matches", bearer("short"))]).toEqual([404, 401]);

    await server.restart({});
    expect([await status("/console"), await status("/console/matches", bearer(""))]).toEqual([200, 200]);
    // What another site can make a browser send: a plain form, or a preflight for more.
    const foreign = { Origin: "https://elsewhere.example", "Access-Control-Request-Headers": "authorization" };
    expect(await status("/console/ban", foreign, "POST")).toBe(401);
    const preflight = await fetch(`${server.url}/console/ban`, { method: "OPTIONS", headers: foreign });
    expect(preflight.headers.get("Access-Control-Allow-Origin")).toBeNull();

    // The request still says that it is for this machine.
    await state({ database: "deployed" });
    expect([await status("/console"), await status("/console/matches", bearer(""))]).toEqual([404, 401]);
  });
});

test("old rows expire, as matches end", async () => {
  const sizes = async () => Object.fromEntries(Object.entries(await dump()).map(([name, all]) => [name, all.length]));
  const end = endOf(["old", "older"]);
  await post("/test/hook", end);
  await account("old").block(end, 1);
  await rows(`INSERT INTO visits SELECT 'old', 'watched', max(ended_at) FROM matches`);
  await skip(89 * DAY_MS);
  const before = await sizes();
  await post("/test/chores");
  expect(await sizes()).toEqual({ ...before, transfers: 0, erasures: 0 });

  await skip(280 * DAY_MS);
  await winDuel(await startMatch(duel, [person("Ann"), person("Bob")]));
  await expect
    .poll(sizes)
    .toMatchObject({ matches: 1, plays: 2, seats: 0, visits: 0, stats: 1, ratings: 2, blocks: 0 });
});
