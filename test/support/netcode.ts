import { expect } from "vitest";
import { PROTOCOL } from "../../core/wire/messages.ts";
import { downlink, uplink } from "../../core/wire/records.ts";
import { Path } from "../../devtools/simulator/network.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { socketPair } from "../../devtools/simulator/socket.ts";
import { tally } from "./games.ts";

export const SEEDS = [1, 2, 3];
export const NEAR = { latency: 25 };

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** A simulation in which every player has begun the match. */
export function startMatch(players, { game = tally, ...options } = {}) {
  const simulation = new Simulation(game, { players, ...options });
  const begun = ({ client }) => (game.identity.tickRate ? client.frame > 0 : client.state !== undefined);
  expect(simulation.runUntil(() => simulation.players.every(begun), 20_000)).toBe(true);
  return simulation;
}

export const clientsOf = (simulation) => simulation.players.map(({ client }) => client);
export const statusOf = (simulation) => simulation.room.ask((room) => room.status());

/** Collects what a client reports under one event name. */
export function heard(client, name) {
  const payloads = [];
  client.on(name, (payload) => payloads.push(payload));
  return payloads;
}

/** All agree, on a match that went at least this far for each client that is still open. */
export function expectAgreement(simulation, frames = 1) {
  expect(simulation.findDisagreement()).toBeUndefined();
  for (const { client, witness } of simulation.players) {
    if (client.status === "closed") continue;
    expect(client.confirmedFrame).toBeGreaterThanOrEqual(frames);
    expect(witness.hashes.size).toBeGreaterThan(0);
  }
}

/** A bare socket to the room, for saying what no real client would. */
export function rawClient(simulation, hello = {}) {
  const { timeline, random } = simulation.stage;
  const [near, far] = socketPair(new Path(timeline, random, { latency: 5 }));
  const raw = {
    messages: [],
    records: [],
    closed: false,
    socket: near,
    far,
    tell: (message) => near.send(JSON.stringify(message)),
    send: (...records) => near.send(uplink.encode(records)),
    last: (type) => raw.messages.findLast((message) => message.type === type),
    refusal: () => raw.last("error")?.problem.code,
  };
  near.listener = {
    message(data) {
      if (typeof data !== "string") return void raw.records.push(...downlink.decode(data));
      const message = JSON.parse(data);
      raw.messages.push(message);
      const { phase, round } = message.type === "change" ? message : (message.room ?? {});
      if (phase === "loading" && !hello?.neverLoads) raw.tell({ type: "loaded", round });
    },
    close() {
      raw.closed = true;
    },
  };
  simulation.room.accept(far);
  const defaults = { returning: false, create: true, localSeats: 1, ready: true };
  const token = `raw-token-${random.int(1e9, 2e9)}`;
  if (hello)
    raw.tell({ type: "hello", protocol: PROTOCOL, game: simulation.game.identity, token, ...defaults, ...hello });
  simulation.run(50);
  return raw;
}

/** A running match of honest players, with a raw client in the seat after theirs. */
export function matchWithRaw(players = [NEAR, NEAR], { game = tally, hello, ...options } = {}) {
  const simulation = new Simulation(game, {
    players: players.map((player) => ({ ...player, ready: false })),
    ...options,
  });
  const raw = rawClient(simulation, hello);
  for (const client of clientsOf(simulation)) client.setReady(true);
  expect(simulation.runUntil(() => raw.last(game.identity.tickRate ? "begin" : "view"), 10_000)).toBe(true);
  if (game.identity.tickRate) simulation.run(raw.last("begin").startsIn - 5);
  else simulation.run(200);
  return { simulation, raw };
}
