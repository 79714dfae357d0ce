import { messageOf, RollroomError } from "../../core/errors.ts";
import { type Finding, fromError, fromFirstAnswer, fromReadings } from "./findings.ts";
import { turnProbe } from "./games.ts";
import { playTicks, type TickReadings } from "./tick-match.ts";
import { playTurns, type TurnReadings } from "./turn-match.ts";
import { type Patient, Visit } from "./visit.ts";

/** A server that failed early has fewer readings. */
export interface Examination {
  ticks?: TickReadings;
  turns?: TurnReadings;
  findings: Finding[];
}

/** Plays a tick match of this many seconds and a turn game on a server, and says what is wrong with it. */
export async function examine(
  patient: Patient,
  seconds: number,
  progress: (message: string) => void,
): Promise<Examination> {
  const finding = await knock(patient);
  if (finding) return { findings: [finding] };
  let ticks: TickReadings | undefined;
  try {
    ticks = await playTicks(patient, seconds, (second) => progress(`A tick match: second ${second} of ${seconds}`));
    progress("A turn game");
    const turns = await playTurns(patient);
    return { ticks, turns, findings: fromReadings(ticks, turns) };
  } catch (error) {
    return { ticks, findings: [error instanceof RollroomError ? fromError(error) : noAnswer(error)] };
  }
}

/** A socket that fails says nothing of why, so a plain request goes first. */
async function knock(patient: Patient): Promise<Finding | undefined> {
  try {
    return await fromFirstAnswer(await new Visit(patient, turnProbe).get());
  } catch (error) {
    if (error instanceof RollroomError) throw error;
    return noAnswer(error);
  }
}

function noAnswer(error: unknown): Finding {
  const problem = `A request got no answer: ${messageOf((error as Error).cause ?? error)}`;
  return { name: "no_answer", problem, cure: "Check the URL, and that the Worker is deployed there." };
}
