import { requireInteger, requireOneOf } from "../../core/errors.ts";
import { isTurnGame } from "../../core/game/identity.ts";
import type { SimulatedPlayer } from "./player.ts";
import type { Simulation } from "./simulation.ts";

/** Something that goes wrong `at` milliseconds after frame 0, for `ms` milliseconds. `player` is an index. */
export type Fault = { at: number; ms: number } & (
  | { type: "hide" | "freeze" | "cut" | "vanish"; player: number }
  /** One of the player's sockets dies, and any others live on. With an `ms` above 0, neither end is told. */
  | { type: "cutSocket"; player: number; socket: number }
  /** The player's `user` comes on a second device, and leaves the first one open. It takes no time. */
  | { type: "secondDevice"; player: number }
  /**
   * The player's page sends commands, chat, options and its next moves in every wrong shape, past its own checks. It has
   * begun the match with player data of a wrong shape too.
   */
  | { type: "hostile"; player: number }
  | { type: "restart" }
  | { type: "refuse" }
  /**
   * The server gets the game's next version, and has nothing for this match until a second deploy after `ms`. A turn
   * match waits and is then migrated, while its pages reload. A tick match loses its referee.
   */
  | { type: "deploy" }
  /** The spectators' relays restart. It takes no time. */
  | { type: "restartRelays" }
);

/** A player gives up their seat, or the host kicks them, `at` milliseconds after frame 0. */
export interface Departure {
  type: "leave" | "kick";
  player: number;
  at: number;
}

const HOSTILE_PAYLOADS: unknown[] = [
  undefined,
  null,
  -1,
  1e300,
  "__proto__",
  [],
  {},
  { name: 7 },
  { length: 1e9, toString: null },
];

/** `players` has a gap for each that has not arrived yet. Nothing happens to one that is not there in time. */
export function scheduleFault(
  simulation: Simulation,
  players: (SimulatedPlayer | undefined)[],
  fault: Fault,
  replace: (player: SimulatedPlayer, index: number) => void,
): void {
  requireOneOf("bad_option", "A fault's type", fault.type, [
    "hide",
    "freeze",
    "cut",
    "vanish",
    "cutSocket",
    "secondDevice",
    "hostile",
    "restart",
    "refuse",
    "deploy",
    "restartRelays",
  ]);
  const { at, ms, type } = fault;
  if (type === "restartRelays") {
    simulation.after(at, () => simulation.audience.crash());
    return;
  }
  if (type === "deploy") {
    simulation.after(at, () => deployTwice(simulation, ms));
    return;
  }
  if (type === "restart" || type === "refuse") {
    simulation.after(at, () => (type === "restart" ? simulation.crashRoom(ms) : simulation.refuseWrites(ms)));
    return;
  }
  const index = requireInteger("bad_option", "A fault's player", fault.player, 0, players.length - 1);
  simulation.after(at, () => {
    const player = players[index];
    if (type === "hide" || type === "freeze") player?.device[type](ms);
    else if (type === "cut" || type === "vanish") player?.device.cut(ms, { silently: type === "vanish" });
    else if (type === "cutSocket") player?.device.cutSocket(fault.socket, { silently: ms > 0 });
    else if (player?.client.status !== "playing") return;
    else if (type === "secondDevice") replace(simulation.join(player.conditions), index);
    else player.device.run(() => sendHostilePayloads(player));
  });
}

/** Call it before the match begins. */
export function sendHostilePlayerData(players: (SimulatedPlayer | undefined)[], faults: Fault[]): void {
  for (const fault of faults) {
    const player = fault.type === "hostile" ? players[fault.player] : undefined;
    const data = HOSTILE_PAYLOADS[Math.floor(fault.at) % HOSTILE_PAYLOADS.length];
    if (player?.client.localSeats.length) player.session.link.request({ type: "player", index: 0, data });
  }
}

function sendHostilePayloads({ session, client, hostileMoves }: SimulatedPlayer): void {
  hostileMoves.push(...HOSTILE_PAYLOADS.filter((data) => data !== undefined));
  for (const data of HOSTILE_PAYLOADS) {
    session.link.request({ type: "say", data });
    if (client.seat < 0) continue;
    session.link.request({ type: "options", data });
    session.link.request({ type: "player", index: 0, data });
    session.commands.add({ type: "command", id: session.commands.nextId(), seat: client.seat, data }, () => {});
  }
}

function deployTwice(simulation: Simulation, ms: number): void {
  const { games } = simulation.room.host;
  const next = (migrate?: (state: unknown) => unknown) =>
    games.map((game) => ({
      ...game,
      identity: { ...game.identity, version: game.identity.version + 1 },
      rules: Object.create(game.rules, { migrate: { value: migrate } }),
    }));
  const isTurns = isTurnGame(simulation.game.identity);
  const mended = isTurns ? next((state) => state) : games;
  simulation.stage.latest = isTurns ? mended[0] : simulation.game;
  simulation.deploy(next());
  simulation.after(ms, () => simulation.deploy(mended));
}

export function scheduleDeparture(
  simulation: Simulation,
  players: (SimulatedPlayer | undefined)[],
  { type, player, at }: Departure,
): void {
  requireOneOf("bad_option", "A departure's type", type, ["leave", "kick"]);
  const index = requireInteger("bad_option", "A departure's player", player, 0, players.length - 1);
  simulation.after(at, () => {
    const leaver = players[index];
    if (type === "leave") return leaver?.device.run(() => leaver.client.leave());
    const host = players.find((other) => other?.client.status !== "closed" && other?.client.getSnapshot().isHost);
    if (host && leaver?.client.localSeats.length) host.client.kick(leaver.client.seat);
  });
}
