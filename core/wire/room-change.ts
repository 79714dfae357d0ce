import type { RoomChange, RoomView, Splice } from "./messages.ts";

/** What turns one view of a room into the next. Undefined if a field has gone, which only a whole view can say. */
export function describeChange(before: RoomView, after: RoomView): RoomChange | undefined {
  const { members, bots, ...fields } = after;
  const old: Record<string, unknown> = { ...before };
  const set: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(fields)) {
    if (isSame(old[name], value)) continue;
    if (value === undefined) return undefined;
    set[name] = value;
  }
  return { type: "change", ...set, members: findSplice(before.members, members), bots: findSplice(before.bots, bots) };
}

/** The view that a change makes of the one before it. */
export function applyChange(room: RoomView, { type: _, members, bots, ...fields }: RoomChange): RoomView {
  return { ...room, ...fields, members: spliced(room.members, members), bots: spliced(room.bots, bots) };
}

const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

function findSplice<T>(before: readonly T[] = [], after: readonly T[] = []): Splice<T> | undefined {
  const shared = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shared && isSame(before[head], after[head])) head++;
  while (head + tail < shared && isSame(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const removed = before.length - head - tail;
  const added = after.slice(head, after.length - tail);
  return removed + added.length > 0 ? [head, removed, ...added] : undefined;
}

function spliced<T>(list: readonly T[] = [], splice: Splice<T> = [0, 0]): T[] {
  const copy = [...list];
  copy.splice(...splice);
  return copy;
}
