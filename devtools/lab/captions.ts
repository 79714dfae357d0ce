import type { Client } from "../../client-sdk/client.ts";
import type { InputLayout } from "../../core/game/input-layout.ts";
import { count } from "../count.ts";
import type { Inspection } from "./lab.ts";
import type { Film } from "./rollback-camera.ts";
import { SIDE_NAMES } from "./settings.ts";

/** What one shot of a rollback shows. */
export function captionShot({ side, film, shot }: Inspection, layout: InputLayout): string {
  const name = SIDE_NAMES[side];
  const { wrong, present, shots } = film;
  const { frame } = shots[shot];
  if (shot === 0)
    return `${name} has just learnt that it ran frame ${wrong} wrongly: ${describeMistake(film, layout)}.`;
  if (shot === 1)
    return `${name} restores the state that it saved before frame ${frame}, ${count(present - frame, "frame")} ago.`;
  const replays = `${name} replays frame ${frame - 1}`;
  if (frame === present) return `${replays}, and is back in the present. A player sees none of the steps, only this.`;
  if (frame <= wrong) return `${replays}, which was right, on the way from its nearest save.`;
  return frame === wrong + 1 ? `${replays}, this time with the true input.` : `${replays}, from the corrected state.`;
}

function describeMistake({ guessed, actual }: Film, layout: InputLayout): string {
  const show = (value: number | boolean) =>
    typeof value === "boolean" ? (value ? "down" : "up") : Number(value.toFixed(2));
  const mistakes = SIDE_NAMES.flatMap((name, seat) => {
    const [guess, truth] = [guessed[seat], actual[seat]].map((packed) => layout.unpack(packed));
    return Object.keys(truth)
      .filter((field) => truth[field] !== guess[field])
      .map((field) => `${name}'s “${field}” was ${show(truth[field])}, not ${show(guess[field])}`);
  });
  return mistakes.join("; ") || "the room put an event on that frame";
}

/** The short facts above a client's screen. */
export function describeClient({ stats, seat }: Client, tickRate: number): string[] {
  const prediction = stats.prediction[1 - seat];
  const path = stats.direct[1 - seat];
  return [
    `room ping ${Math.round(stats.rtt)} ms`,
    `delay ${Math.round((stats.delay * 1000) / tickRate)} ms`,
    stats.maxRollback === 0 ? "lockstep" : count(stats.rollbacks, "rollback"),
    ...(stats.hiddenStalls > 0 ? [`${count(stats.hiddenStalls, "stall")} hidden`] : []),
    ...(prediction ? [`${prediction.using} guess`] : []),
    ...(path ? [`direct path ${path.state}`] : []),
  ];
}
