import { requireInteger, requireOneOf } from "../../core/errors.ts";
import type { SimulatedPlayer } from "./player.ts";
import type { Simulation } from "./simulation.ts";

/** Something that goes wrong `at` milliseconds after frame 0, for `ms` milliseconds. `player` is an index. */
export type Fault = { at: number; ms: number } & (
  | { type: "hide" | "freeze" | "cut" | "vanish"; player: number }
  | { type: "restart" }
  | { type: "refuse" }
  /** The spectators' relays restart. It takes no time. */
  | { type: "restartRelays" }
);

/** A player gives up their seat, or the host kicks them, `at` milliseconds after frame 0. */
export interface Departure {
  type: "leave" | "kick";
  player: number;
  at: number;
}

/** `players` has a gap for each that has not arrived yet. Nothing happens to one that is not there in time. */
export function scheduleFault(simulation: Simulation, players: (SimulatedPlayer | undefined)[], fault: Fault): void {
  requireOneOf("bad_option", "A fault's type", fault.type, [
    "hide",
    "freeze",
    "cut",
    "vanish",
    "restart",
    "refuse",
    "restartRelays",
  ]);
  const { at, ms, type } = fault;
  if (type === "restartRelays") {
    simulation.after(at, () => simulation.audience.crash());
    return;
  }
  if (type === "restart" || type === "refuse") {
    simulation.after(at, () => (type === "restart" ? simulation.crashRoom(ms) : simulation.refuseWrites(ms)));
    return;
  }
  const index = requireInteger("bad_option", "A fault's player", fault.player, 0, players.length - 1);
  simulation.after(at, () => {
    const device = players[index]?.device;
    if (type === "hide" || type === "freeze") device?.[type](ms);
    else device?.cut(ms, { silently: type === "vanish" });
  });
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
