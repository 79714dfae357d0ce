import { ARRAY, bytesOf, create, fill, typedArrayOf } from "./containers.ts";
import { type Entry, NO_LINK, type Recording } from "./recording.ts";

/** The recorded state as new objects, which share only constants and functions with the live ones. */
export function copyOf(recording: Recording): unknown {
  const entries = recording.entries.slice(0, recording.entryCount);
  const copies = new Map<unknown, object>();
  const distinct = entries.filter(({ container, kind, prototype, backup }) => {
    if (copies.has(container)) return false;
    copies.set(container, backup ? typedArrayOf(kind, bytesOf(backup)) : create(kind, prototype));
    return !backup;
  });
  const read = (at: number) =>
    recording.linkAt(at) === NO_LINK ? recording.get(at) : copies.get(recording.others[at]);
  for (const entry of distinct) fill(copies.get(entry.container) as object, entry.kind, recording.itemsOf(entry, read));
  return copies.get(recording.root) ?? recording.root;
}

/** Like `copyOf`, but it writes over the objects that it returned last time, which are the entries' twins. */
export function mirrorOf(recording: Recording): unknown {
  const read = (at: number) => twinAt(recording, at);
  for (let index = 0; index < recording.entryCount; index++) {
    const entry = recording.entries[index];
    const { kind, shape, start, count } = entry;
    const twin = twinOf(entry);
    if (shape && shape === entry.twinShape) shape.mirror(recording, entry);
    else if (kind === ARRAY) {
      const array = twin as unknown[];
      for (let item = 0; item < count; item++) array[item] = twinAt(recording, start + item);
      array.length = count;
    } else if (!entry.backup) {
      fill(twin, kind, recording.itemsOf(entry, read));
      entry.twinShape = shape;
    }
  }
  return recording.entryCount > 0 ? twinOf(recording.entries[0]) : recording.root;
}

/** What a slot holds, as the mirror has it. */
export function twinAt(recording: Recording, at: number): unknown {
  const link = recording.linkAt(at);
  return link === NO_LINK ? recording.get(at) : twinOf(recording.entries[link]);
}

function twinOf(entry: Entry): object {
  if (entry.backup) return entry.backup;
  entry.twin ??= create(entry.kind, entry.prototype);
  return entry.twin;
}
