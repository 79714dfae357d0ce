import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { vi } from "vitest";
import { PROTOCOL } from "../../core/wire/messages.ts";
import { story } from "../sockets/games.ts";
import app from "./server.ts";

export const until = <T>(condition: () => T) => vi.waitUntil(condition, { timeout: 30_000, interval: 10 });

/** For brevity, `?auth=` in the path stands for a bearer token. */
export function request(path, headers = {}, method = "GET") {
  const url = new URL(path, "https://server.example");
  const bearer = url.searchParams.has("auth") && { Authorization: `Bearer ${url.searchParams.get("auth")}` };
  url.searchParams.delete("auth");
  return app.fetch(new Request(url, { headers: { ...bearer, ...headers }, method }), env);
}

/** Moves the clock that the objects read. Their timers and alarms keep real time. */
export function skip(milliseconds) {
  const now = Date.now;
  Date.now = () => now() + milliseconds;
}

/** The name of the object that holds a room: the one that its code names, unless that forwards to another. */
export const objectOf = (room) =>
  runInDurableObject(
    env.Room.getByName(room),
    (_, { storage }) => storage.kv.get("forwarding")?.destination.name ?? room,
  );

export const inRoom = async (room, callback) => runInDurableObject(env.Room.getByName(await objectOf(room)), callback);

export const ringAlarm = async (room) => runDurableObjectAlarm(env.Room.getByName(await objectOf(room)));

/** Every key and the alarm of an object. */
export const storedIn = async (room, namespace) =>
  runInDurableObject(
    (namespace ?? env.Room).getByName(namespace ? room : await objectOf(room)),
    async (_, { storage }) => ({
      keys: Array.from(storage.kv.list(), ([key]) => key),
      alarm: await storage.getAlarm(),
    }),
  );

export const NOTHING = { keys: [], alarm: null };

const callers = [];

export async function hangUpAll() {
  for (const { socket, closeCode } of callers) if (!closeCode) socket.close(1000);
  await until(() => callers.every(({ closeCode }) => closeCode));
  callers.length = 0;
}

/** A bare socket that keeps the control messages it hears. */
export async function call(path, headers = {}) {
  const { webSocket: socket, status } = await request(path, { Upgrade: "websocket", ...headers });
  if (!socket) throw new Error(`The upgrade failed with ${status}.`);
  const caller = {
    socket,
    heard: [],
    closeCode: undefined,
    closeReason: undefined,
    /** Wait for an answer before the next: the test pool awaits an import before each handler, so two can swap. */
    tell: (message) => socket.send(JSON.stringify(message)),
    next: (type) => until(() => caller.heard.findLast((message) => message.type === type)),
    /** The code of the refusal, and of the close that follows it. */
    refusal: async () => [(await caller.next("error")).problem.code, await until(() => caller.closeCode)],
  };
  callers.push(caller);
  socket.accept();
  socket.addEventListener("message", ({ data }) => {
    if (typeof data === "string") caller.heard.push(data.startsWith("{") ? JSON.parse(data) : { type: data });
  });
  socket.addEventListener("close", ({ code, reason }) => {
    caller.closeCode = code;
    caller.closeReason = reason;
  });
  return caller;
}

export async function greet(path, hello = {}, headers = {}) {
  // A socket that wants no seat says so in its address. Unlike a spectator's, a screen's goes straight to the room.
  const query = hello.localSeats === 0 ? `${path.includes("?") ? "&" : "?"}screen` : "";
  const caller = await call(path + query, headers);
  const defaults = { protocol: PROTOCOL, game: story.identity, returning: false, create: true, localSeats: 1 };
  const token = hello.token ?? crypto.randomUUID();
  if (!caller.closeCode) caller.tell({ type: "hello", ...defaults, ready: true, token, ...hello });
  return Object.assign(caller, { token });
}

/** Two players in a running turn game. */
export async function startStory(room, game = story) {
  const players = [];
  for (const name of ["ann", "bob"]) {
    players.push(await greet(`/rooms/${room}?auth=${name}`, { game: game.identity }));
    await players.at(-1).next("welcome");
  }
  for (const player of players) player.tell({ type: "loaded", round: 1 });
  await players[0].next("view");
  return players;
}

export async function move(player, seat, frame, data) {
  const id = frame + 1;
  player.tell({ type: "move", id, seat, opened: frame, data });
  const done = await until(() => player.heard.find((message) => message.type === "done" && message.id === id));
  if (done.problem) throw new Error(done.problem.message);
}
