import type { Client } from "../../client-sdk/client.ts";
import type { EngineTap } from "../../client-sdk/engine/engine.ts";
import type { Game } from "../../core/game/game.ts";
import { range } from "../../core/numbers.ts";
import { percentile } from "../../devtools/load/percentile.ts";
import type { NetworkConditions } from "../../devtools/simulator/network.ts";
import { sum } from "../row.ts";
import type { Script } from "../scripts.ts";
import { plainSwarm, swarmGame } from "../swarm.ts";

export const SECONDS = 120;
const LATENCY_MS = 25;
const DEEP_FRAMES = 7;

export interface Case {
  name: string;
  rooms: number;
  seats: number;
  /** Every socket but the first fails, to show what the others gain. */
  oneSocket: boolean;
  network: NetworkConditions;
  netcode: { delay: number; maxRollback?: number };
}

const LINKS = [
  { name: "1% loss", loss: 0.01 },
  { name: "3% loss", loss: 0.03 },
  { name: "60 ms blackouts, 2% of the time", loss: 0.02, lossBurstMs: 60 },
  { name: "3% loss, 8 players", loss: 0.03, seats: 8 },
  { name: "3% loss, lockstep", loss: 0.03, netcode: { delay: 6, maxRollback: 0 } },
];

export const CASES: Case[] = [{ name: "No loss", loss: 0 }, ...LINKS].flatMap((link) => {
  const { name, seats = 2, netcode = { delay: 2 }, ...loss } = link as (typeof LINKS)[number];
  const common = { rooms: seats === 2 ? 2 : 1, seats, netcode, network: { ...loss, latency: LATENCY_MS } };
  const alone = { ...common, name: `${name}, held to one socket`, oneSocket: true };
  return [{ ...common, name, oneSocket: false }, ...(loss.loss > 0 ? [alone] : [])];
});

export const gameFor = ({ seats }: Pick<Case, "seats">) => swarmGame(plainSwarm(1), seats) as Game;

/** What each seat of each room presses on a frame. */
export function inputsFor({ rooms, seats }: Case, scripts: Script[]) {
  const players = scripts.flat();
  return range(rooms).map((room) =>
    range(seats).map((seat) => {
      const inputs = players[(room * seats + seat) % players.length];
      return (frame: number) => ({ bits: inputs[frame % inputs.length] });
    }),
  );
}

export type Figures = ReturnType<Tally["figuresOf"]>;

/** Notes the depth of every rollback in a case. */
export class Tally implements EngineTap {
  readonly #depths: number[] = [];

  rolledBack(_world: unknown, wrong: number, present: number): void {
    this.#depths.push(present - wrong);
  }

  figuresOf(clients: Client[]) {
    const stats = clients.map((client) => client.stats);
    const minutes = (clients.length * SECONDS) / 60;
    return {
      depth: this.#depths.length > 0 ? percentile(this.#depths, 0.99) : 0,
      deep: this.#depths.filter((depth) => depth > DEEP_FRAMES).length / minutes,
      filled: sum(stats.map(({ filledFrames }) => filledFrames)) / (SECONDS / 60),
      pausedMs: sum(stats.map(({ pausedMs }) => pausedMs)) / minutes,
      messages: sum(stats.map(({ messagesSent }) => messagesSent)) / (60 * minutes),
      lost: clients.filter(({ status }) => status !== "playing").length,
    };
  }
}
