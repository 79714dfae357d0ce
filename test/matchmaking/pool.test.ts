import fc from "fast-check";
import { expect, test } from "vitest";
import { CLOSE_RECONNECT, CLOSE_REFUSED, PROTOCOL } from "../../core/wire/messages.ts";
import { NEVER } from "../../room/host.ts";
import { LEASE_MS } from "../../room/matchmaking/advert.ts";
import { Heap } from "../../room/matchmaking/heap.ts";
import { kindOf } from "../../room/matchmaking/kind.ts";
import { Pool } from "../../room/matchmaking/pool.ts";
import { toSeeker } from "../../room/matchmaking/ticket.ts";
import { jam, parade, walk } from "../sockets/games.ts";

/** A pool in virtual time. */
function createQueue(maxWaiting = 100) {
  let rooms = 0;
  let passes = 0;
  let now = 0;
  const reserve = (pairing, done) => {
    queue.pairings.push(pairing);
    done(queue.failure ?? { room: pairing.running ?? `room${++rooms}` });
  };
  const host = { fillSeconds: 3, maxWaiting, mintPass: () => `pass${++passes}`, reserve };
  const sockets = [];
  const queue = {
    pairings: [],
    pool: new Pool(host, now),
    open(seeker = {}) {
      const socket = {
        send: (text) => Object.assign(socket, { answer: JSON.parse(text), answeredAt: now }),
        close: (code = "reconnect") => Object.assign(socket, { closed: code }),
        attach: (ticket) => Object.assign(socket, { ticket: structuredClone(ticket) }),
      };
      sockets.push(socket);
      queue.pool.open(socket, { ...seeker, ...toSeeker(seeker, "EU") }, now);
      return socket;
    },
    send(data, socket = queue.open()) {
      if (!socket.closed) queue.pool.receive(socket, data, now);
      return socket;
    },
    seek: (game, rest, seeker) =>
      queue.send(
        JSON.stringify({ type: "seek", protocol: PROTOCOL, game: game.identity, localSeats: 1, ...rest }),
        queue.open(seeker),
      ),
    post(room, taken, rest) {
      const advert = { kind: kindOf(jam.identity), listing: { seats: { taken, max: 3 } }, present: [], banned: [] };
      queue.pool.post({ ...advert, room, lapsesAt: now + LEASE_MS, ...rest }, now);
    },
    cancel: (socket) => queue.pool.close(socket, now),
    wait(milliseconds) {
      const end = now + milliseconds;
      while (queue.pool.deadlines.timer <= end) {
        now = Math.max(now, queue.pool.deadlines.timer);
        queue.pool.wake(now);
      }
      now = end;
    },
    hibernate() {
      const survivors = sockets
        .filter(({ closed }) => !closed)
        .map((socket) => ({ socket, attachment: socket.ticket }));
      queue.pool = new Pool(host, now, survivors.reverse());
    },
  };
  return queue;
}

const roomsOf = (...sockets) => sockets.map(({ answer }) => answer?.room);

test("a full room is sent off at once, and whoever is left waits without a timer", () => {
  const queue = createQueue();
  const sockets = [queue.seek(walk), queue.seek(walk), queue.seek(walk)];
  expect(roomsOf(...sockets)).toEqual(["room1", "room1", undefined]);
  expect(sockets[0]).toMatchObject({ answer: { seats: 2 }, closed: 1000 });
  expect(queue.pool.deadlines).toEqual({ timer: NEVER, alarm: NEVER });
});

test("once there are enough, it waits a moment for more", () => {
  const queue = createQueue();
  const first = queue.seek(parade);
  queue.wait(10_000);
  queue.seek(parade);
  queue.wait(2000);
  queue.seek(parade);
  queue.wait(5000);
  expect(first).toMatchObject({ answer: { seats: 3 }, answeredAt: 13_000 });
});

test("someone who cancels is not matched, and no longer counts toward enough", () => {
  const queue = createQueue();
  const [stays, goes] = [queue.seek(parade), queue.seek(parade)];
  queue.cancel(goes);
  queue.wait(60_000);
  expect(roomsOf(stays, goes)).toEqual([undefined, undefined]);
});

test("only the same game, version, layout, options and late policy meet, in any order of keys", () => {
  const queue = createQueue();
  const options = { stage: "ice", laps: 3 };
  const first = queue.seek(walk, { options });
  const others = [
    queue.seek(walk),
    queue.seek(walk, { options: { ...options, laps: 4 } }),
    queue.seek(walk, { options, late: "wait" }),
    queue.seek({ identity: { ...walk.identity, version: 2 } }, { options }),
    queue.seek({ identity: { ...walk.identity, input: walk.identity.input.slice(1) } }, { options }),
  ];
  expect(others.filter(({ closed }) => closed)).toEqual([]);
  expect(roomsOf(first, queue.seek(walk, { options: { laps: 3, stage: "ice" } }))).toEqual(["room1", "room1"]);
});

test("a couch that does not fit is passed over, and keeps its place through hibernation", () => {
  const queue = createQueue();
  const wide = { identity: { ...parade.identity, seats: { min: 4, max: 4 } } };
  const older = queue.seek(wide, { localSeats: 3 });
  queue.wait(1);
  const newer = queue.seek(wide, { localSeats: 3 });
  queue.hibernate();
  expect(roomsOf(older, newer, queue.seek(wide))).toEqual(["room1", undefined, "room1"]);
});

test("a ticket of another format, and a socket that says nothing, are sent to queue again", () => {
  const queue = createQueue();
  const old = queue.seek(walk);
  old.ticket.format++;
  queue.hibernate();
  const mute = queue.open();
  queue.wait(5000);
  expect([old.closed, mute.closed]).toEqual(["reconnect", "reconnect"]);
});

test("a socket that throws does not cost its partner the answer", () => {
  const queue = createQueue();
  queue.seek(walk).send = () => {
    throw new Error("closed");
  };
  expect(queue.seek(walk).answer.room).toBe("room1");
});

test("bad messages and a full queue get coded refusals", () => {
  const queue = createQueue(2);
  const refusals = [
    [queue.send(new Uint8Array(3)), "bad_message"],
    [queue.send("{"), "bad_message"],
    [queue.send("x".repeat(8000)), "too_large"],
    [queue.seek(walk, { protocol: PROTOCOL + 1 }), "protocol_mismatch"],
    [queue.seek(walk, { localSeats: 3 }), "bad_message"],
    [queue.seek(walk, { options: JSON.parse("[".repeat(99) + "]".repeat(99)) }), "bad_message"],
    [queue.seek(walk, { botsAfter: 0 }), "bad_message"],
    [queue.seek(walk, { backfill: true }), "bad_message"],
    [queue.send("{}", queue.seek(walk)), "bad_message"],
    [[queue.seek(walk), queue.seek(parade), queue.seek(walk)][2], "rate_limited"],
  ];
  for (const [socket, code] of refusals) {
    expect(socket).toMatchObject({ answer: { problem: { code } }, closed: CLOSE_REFUSED });
  }
});

test("whatever is sent, a room gets a number of seats that the game allows, is told that number, and has no user twice", () => {
  const step = fc.oneof(
    {
      weight: 4,
      arbitrary: fc.record({
        localSeats: fc.integer({ min: 1, max: 4 }),
        user: fc.constantFrom("a", "b", "c", undefined),
      }),
    },
    fc.record({ junk: fc.dictionary(fc.constantFrom("game", "localSeats", "options", "late"), fc.jsonValue()) }),
    fc.record({ cancel: fc.nat() }),
    fc.record({ wait: fc.nat(4000) }),
  );
  let rooms = 0;
  const property = fc.property(fc.array(step, { minLength: 10, maxLength: 40 }), (steps) => {
    const queue = createQueue();
    const sockets = [queue.seek(parade)];
    for (const { localSeats, user, junk, cancel, wait } of steps) {
      if (localSeats || junk) sockets.push(queue.seek(parade, junk ?? { localSeats }, { user }));
      else if (cancel !== undefined) queue.cancel(sockets[cancel % sockets.length]);
      else queue.wait(wait);
    }
    for (const { answer } of sockets.filter(({ answer }) => answer?.room)) {
      const sent = sockets.filter((other) => other.answer?.room === answer.room);
      expect(sent.reduce((seats, { ticket }) => seats + ticket.localSeats, 0)).toBe(answer.seats);
      expect([2, 3, 4]).toContain(answer.seats);
      const users = sent.flatMap(({ ticket }) => ticket.user ?? []);
      expect(users).toEqual([...new Set(users)]);
      rooms++;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
  expect(rooms).toBeGreaterThan(200);
});

test("a user's searches are kept apart, through hibernation too, and the oldest of too many is replaced", () => {
  const queue = createQueue();
  const tabs = Array.from({ length: 9 }, () => {
    queue.wait(1);
    return queue.seek(walk, {}, { user: "ann" });
  });
  expect(tabs.map(({ answer }) => answer?.problem.code)).toEqual(["replaced", ...Array(8).fill(undefined)]);
  queue.hibernate();
  expect(roomsOf(queue.seek(walk, {}, { user: "bob" }), tabs[1], tabs[2])).toEqual(["room1", "room1", undefined]);
});

test("those who are left after a cancellation are packed with others", () => {
  const queue = createQueue();
  const wide = { identity: { ...parade.identity, seats: { min: 4, max: 4 } } };
  const [stays, goes, couch] = [1, 2, 3].map((localSeats) => queue.seek(wide, { localSeats }));
  expect(roomsOf(stays, couch)).toEqual([undefined, undefined]);
  queue.cancel(goes);
  expect(roomsOf(stays, couch)).toEqual(["room1", "room1"]);
});

test("botsAfter starts with whoever has come, and asks for the bots that make up the minimum", () => {
  const queue = createQueue();
  const wide = { identity: { ...jam.identity, seats: { min: 4, max: 6 } } };
  const impatient = queue.seek(wide, { botsAfter: 10_000 });
  queue.wait(4000);
  const patient = queue.seek(wide);
  queue.hibernate();
  queue.wait(60_000);
  expect(impatient).toMatchObject({ answer: { seats: 2, bots: 2 }, answeredAt: 10_000 });
  expect(patient.answer).toEqual({ ...impatient.answer, pass: "pass2" });

  const enough = [queue.seek(jam, { botsAfter: 10_000 }), queue.seek(jam)];
  queue.wait(3000);
  expect(enough[0].answer).toMatchObject({ room: "room2", seats: 2, bots: 0 });
});

test("backfill fills the fullest running room first, and promises no seat twice", () => {
  const queue = createQueue();
  queue.post("emptier", 1);
  queue.post("fuller", 2);
  const couch = queue.seek(jam, { backfill: true, localSeats: 2 });
  const [first, second] = [1, 2].map(() => queue.seek(jam, { backfill: true }));
  expect(roomsOf(couch, first, second)).toEqual(["emptier", "fuller", undefined]);
  queue.post("later", 2);
  expect(second.answer).toMatchObject({ room: "later", running: true });
  queue.post("a", 1);
  queue.post("b", 2);
  expect(roomsOf(queue.seek(jam, { backfill: true }))).toEqual(["b"]);
});

test("backfill promises only the seats that the game would give", () => {
  const queue = createQueue();
  queue.post("ring", 1, { openSeats: 1 });
  const seekers = [2, 1, 1].map((localSeats) => queue.seek(jam, { backfill: true, localSeats }));
  expect(seekers.map(({ answer }) => answer?.running)).toEqual([undefined, true, undefined]);
});

test("backfill passes over a room that is not for this player, has lapsed or was withdrawn", () => {
  const queue = createQueue();
  const found = (rest, seeker) => {
    const socket = queue.seek(jam, { backfill: true, ...rest }, seeker);
    queue.cancel(socket);
    return socket.answer?.room;
  };
  queue.post("ring", 1, { present: ["ann"], banned: ["bob"] });
  const passedOver = [
    [{}, { user: "ann" }],
    [{}, { user: "bob" }],
    [{ avoid: ["ring"] }],
    [{}, { user: "di", avoid: ["ann"] }],
    [{ backfill: false }],
    [{ options: { laps: 1 } }],
  ];
  expect(passedOver.map((seek) => found(...seek))).toEqual(Array(6).fill(undefined));
  expect([found({}, { user: "cy" }), found({}, { user: "cy" })]).toEqual(["ring", undefined]);
  queue.wait(LEASE_MS);
  expect(found()).toBeUndefined();
  queue.post("gone", 1);
  queue.pool.withdraw("gone");
  expect(found()).toBeUndefined();
});

test("backfill keeps out one who is avoided by a user in the room, or by one on their way there", () => {
  const queue = createQueue();
  queue.post("ring", 1, { present: ["ann"], avoidedUsers: toSeeker({ avoid: ["bob"] }).avoidedUsers });
  const seekers = [{ user: "bob" }, { user: "cy", avoid: ["di"] }, { user: "di" }, { user: "ed" }];
  const found = seekers.map((seeker) => {
    const socket = queue.seek(jam, { backfill: true }, seeker);
    queue.cancel(socket);
    return socket;
  });
  expect(roomsOf(...found)).toEqual([undefined, "ring", undefined, "ring"]);
});

test("a seat that was promised to a visitor who never comes is offered to the next", () => {
  const queue = createQueue();
  queue.post("ring", 2);
  const [gone, next] = [1, 2].map(() => queue.seek(jam, { backfill: true }));
  expect(roomsOf(gone, next)).toEqual(["ring", undefined]);
  queue.wait(3000);
  expect(next).toMatchObject({ answer: { room: "ring" }, answeredAt: 3000 });
  queue.pool.withdraw("ring");
  expect(queue.pool.deadlines.timer).toBe(NEVER);
});

test("if no code can be reserved, the players are told why and search again", () => {
  const queue = createQueue();
  queue.failure = { failure: "over_quota" };
  const sockets = [queue.seek(walk), queue.seek(walk)];
  expect(sockets.map(({ answer, closed }) => [answer, closed])).toEqual(Array(2).fill([undefined, CLOSE_RECONNECT]));
});

test.each([
  [1590, 0],
  [1700, 5000],
  [1100, 10_000],
  [2300, 15_000],
  [-9000, 20_000],
  [undefined, 20_000],
])("a player rated 1500 meets one rated %s after %i ms, through hibernation too", (rating, answeredAt) => {
  const queue = createQueue();
  const first = queue.seek(walk, {}, { rating: 1500 });
  queue.seek(walk, {}, { rating });
  queue.wait(4000);
  queue.hibernate();
  queue.wait(60_000);
  expect(first).toMatchObject({ answer: { room: "room1" }, answeredAt });
});

test("a newcomer's own window counts, and one who has waited it out needs no timer", () => {
  const queue = createQueue();
  const master = queue.seek(walk, {}, { rating: 2500 });
  queue.wait(20_000);
  expect(queue.pool.deadlines.timer).toBe(NEVER);
  const novices = [800, 850].map((rating) => queue.seek(walk, {}, { rating }));
  expect(roomsOf(master, ...novices)).toEqual([undefined, "room1", "room1"]);
});

test.each([false, true])("nobody meets one whom they avoid, whoever came first (%s)", (reversed) => {
  const queue = createQueue();
  const seekers = [{ user: "ann", avoid: ["bob"] }, { user: "bob" }];
  const sockets = (reversed ? seekers.reverse() : seekers).map((seeker) => queue.seek(walk, {}, seeker));
  queue.wait(60_000);
  expect(roomsOf(...sockets, queue.seek(walk, {}, { user: "cy" }))).toEqual(["room1", undefined, "room1"]);
});

test("a party waits until it is whole, again when one cancels, and sits first and side by side", () => {
  const queue = createQueue();
  const teams = { identity: { ...parade.identity, seats: { min: 4, max: 4 } } };
  const seek = (user, party) => queue.seek(teams, { party }, { user });
  const party = { code: "us", size: 2 };
  const [, , quitter] = [seek("solo"), seek("ann", party), seek("bob", party)];
  queue.cancel(quitter);
  seek("other");
  queue.hibernate();
  expect([seek("ann", party).answer.problem.code, queue.pairings]).toEqual(["room_full", []]);
  seek("cy", party);
  const seated = queue.pairings[0].players.map(({ user, order }) => `${order} ${user}`);
  expect([seated.slice(0, 2).sort(), seated.length]).toEqual([
    [expect.stringMatching(/0 (ann|cy)/), expect.stringMatching(/1 (ann|cy)/)],
    4,
  ]);
});

test("one player's wish for bots gives a stranger none", () => {
  const queue = createQueue();
  for (const wishes of [
    [1, 0],
    [1, 1],
  ]) {
    for (const bots of wishes) queue.seek(jam, { bots });
    queue.wait(3000);
  }
  expect(queue.pairings.map(({ matched }) => matched.bots)).toEqual([0, 1]);
});

test("players who are far apart get a room between them, and neighbours get no hint", () => {
  const cities = { london: [51.5, 0], paris: [48.9, 2.3], seattle: [47.6, -122.3], santiago: [-33.4, -70.7] };
  const hintFor = (...names) => {
    const queue = createQueue();
    for (const name of names) queue.seek(walk, {}, { coordinates: cities[name] });
    return queue.pairings[0].near;
  };
  expect([hintFor("london", "paris"), hintFor("seattle", "london"), hintFor("santiago", "paris")]).toEqual([
    undefined,
    "enam",
    "enam",
  ]);
});

test("the heap gives the lowest key whatever is added and removed", () => {
  const property = fc.property(fc.array(fc.tuple(fc.nat(20), fc.nat(40)), { size: "medium" }), (steps) => {
    const heap = new Heap(({ key }) => key);
    const items = [];
    for (const [key, index] of steps) {
      if (index < items.length) heap.delete(items.splice(index, 1)[0]);
      else heap.add(items[items.push({ key: key || NEVER }) - 1]);
      expect(heap.first?.key ?? NEVER).toBe(Math.min(...items.map((item) => item.key)));
    }
  });
  fc.assert(property, { seed: 1 });
});
