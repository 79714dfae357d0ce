import type { LogEvent, MatchHeader } from "../log/match.ts";

/**
 * Runs the rules with what all of `seats` sent. If they throw, it finds the seats that are to blame, and runs them
 * without what those sent. Returns what was thrown for each. That depends only on the rules and the data, so every
 * reader of a match does the same.
 *
 * `undo` takes back a run, whether it threw or not. If the rules throw even so, this throws the first error.
 */
export function runWithoutBadData(
  seats: readonly number[],
  run: (keptSeats: readonly number[]) => void,
  undo: () => void,
): Map<number, unknown> {
  const attempt = (keptSeats: readonly number[]) => {
    try {
      run(keptSeats);
      return undefined;
    } catch (error) {
      return { error };
    }
  };
  const blamed = new Map<number, unknown>();
  const first = attempt(seats);
  if (!first) return blamed;
  const kept: number[] = [];
  for (const seat of seats) {
    undo();
    const failure = attempt([...kept, seat]);
    if (failure) blamed.set(seat, failure.error);
    else kept.push(seat);
  }
  if (blamed.size === 0) throw first.error;
  undo();
  if (attempt(kept)) throw first.error;
  return blamed;
}

export const hasPlayersData = (event: LogEvent): event is Extract<LogEvent, { seat: number }> =>
  event.type === "command" || ("player" in event && event.player !== undefined);

/** Any other seat's commands are left out, and it joins with no player data. */
export function eventsKeepingDataOf(seats: readonly number[], events: readonly LogEvent[]): LogEvent[] {
  return events.flatMap((event) => {
    if (!hasPlayersData(event) || seats.includes(event.seat)) return event;
    return event.type === "command" ? [] : ({ ...event, player: undefined } as LogEvent);
  });
}

/** The seats that begin the match with player data. */
export const sendersIn = (roster: MatchHeader["roster"]): number[] =>
  roster.filter(({ player }) => player !== undefined).map(({ seat }) => seat);

export const rosterKeepingDataOf = (seats: readonly number[], roster: MatchHeader["roster"]): MatchHeader["roster"] =>
  roster.map((entry) => (seats.includes(entry.seat) ? entry : { ...entry, player: undefined }));
