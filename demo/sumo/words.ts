import type { Client, ClientSnapshot } from "rollroom";
import { givenName, holderOf } from "../site/given-name.ts";
import { POINTS_PER_PUSH, ROUNDS, type Sumo } from "./rules.ts";

const MAX_LENGTH = 14;

export const CONTROLS = matchMedia("(pointer: coarse)").matches
  ? "Drag to move, tap to shove."
  : "Arrows move, Space shoves.";

export const GOAL = "Shove the others off a shrinking floor, and be the last one on it.";
export const SCORING = `You score 1 for each rival you outlast, and ${POINTS_PER_PUSH} for each you push off. The best total after ${ROUNDS} rounds wins.`;

export function describeResult({ scores }: Sumo["result"], snapshot: ClientSnapshot<Sumo>): string {
  const best = [...scores.keys()].filter((seat) => scores[seat] === Math.max(...scores));
  const names = best.map((seat) => {
    const { bot, player } = holderOf(snapshot, seat) ?? {};
    const isMine = snapshot.seats.some((taken) => taken.seat === seat && taken.local);
    return isMine ? "You" : bot ? `Bot ${seat + 1}` : givenName(player) || `Player ${seat + 1}`;
  });
  if (names.length > 1) return `${new Intl.ListFormat("en").format(names)} share the title`;
  return snapshot.seats.some(({ seat, local }) => local && seat === best[0])
    ? "You are champion!"
    : `${names[0]} is champion`;
}

export function nameOf(client: Client<Sumo>, seat: number): string {
  if (seat === client.seat) return "You";
  if (!client.state?.people[seat]) return `Bot ${seat + 1}`;
  const name = givenName(holderOf(client.getSnapshot(), seat)?.player);
  return [...name].slice(0, MAX_LENGTH).join("") || `Player ${seat + 1}`;
}
