import fc from "fast-check";
import { expect, test } from "vitest";
import { CLOSE_REFUSED, PROTOCOL } from "../../core/wire/messages.ts";
import { NEVER } from "../../room/host.ts";
import { Pool } from "../../room/matchmaking/pool.ts";
import { parade, walk } from "../sockets/games.ts";

/** A pool in virtual time. */
function createQueue(maxWaiting = 100) {
  let rooms = 0;
  let now = 0;
  const host = { fillSeconds: 3, maxWaiting, mintRoomCode: () => `room${++rooms}` };
  const sockets = [];
  const queue = {
    pool: new Pool(host, now),
    open() {
      const socket = {
        send: (text) => Object.assign(socket, { answer: JSON.parse(text), answeredAt: now }),
        close: (code = "reconnect") => Object.assign(socket, { closed: code }),
        attach: (ticket) => Object.assign(socket, { ticket: structuredClone(ticket) }),
      };
      sockets.push(socket);
      queue.pool.open(socket, undefined, now);
      return socket;
    },
    send(data, socket = queue.open()) {
      if (!socket.closed) queue.pool.receive(socket, data, now);
      return socket;
    },
    seek: (game, rest) =>
      queue.send(JSON.stringify({ type: "seek", protocol: PROTOCOL, game: game.identity, localSeats: 1, ...rest })),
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
      const survivors = sockets.filter(({ closed }) => !closed).map((socket) => ({ socket, ticket: socket.ticket }));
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
  expect(sockets[0]).toMatchObject({ answer: { gather: 2 }, closed: 1000 });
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
  expect(first).toMatchObject({ answer: { gather: 3 }, answeredAt: 13_000 });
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
    [queue.send("{}", queue.seek(walk)), "bad_message"],
    [[queue.seek(walk), queue.seek(parade), queue.seek(walk)][2], "rate_limited"],
  ];
  for (const [socket, code] of refusals) {
    expect(socket).toMatchObject({ answer: { problem: { code } }, closed: CLOSE_REFUSED });
  }
});

test("whatever is sent, a room gets a number of seats that the game allows, and is told that number", () => {
  const step = fc.oneof(
    { weight: 4, arbitrary: fc.record({ localSeats: fc.integer({ min: 1, max: 4 }) }) },
    fc.record({ junk: fc.dictionary(fc.constantFrom("game", "localSeats", "options", "late"), fc.jsonValue()) }),
    fc.record({ cancel: fc.nat() }),
    fc.record({ wait: fc.nat(4000) }),
  );
  let rooms = 0;
  const property = fc.property(fc.array(step, { minLength: 10, maxLength: 40 }), (steps) => {
    const queue = createQueue();
    const sockets = [queue.seek(parade)];
    for (const { localSeats, junk, cancel, wait } of steps) {
      if (localSeats || junk) sockets.push(queue.seek(parade, junk ?? { localSeats }));
      else if (cancel !== undefined) queue.cancel(sockets[cancel % sockets.length]);
      else queue.wait(wait);
    }
    for (const { answer } of sockets.filter(({ answer }) => answer?.room)) {
      const sent = sockets.filter((other) => other.answer?.room === answer.room);
      expect(sent.reduce((seats, { ticket }) => seats + ticket.localSeats, 0)).toBe(answer.gather);
      expect([2, 3, 4]).toContain(answer.gather);
      rooms++;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
  expect(rooms).toBeGreaterThan(200);
});
