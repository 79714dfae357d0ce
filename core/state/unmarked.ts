import { constants } from "./constant.ts";

/** What a save remembers of a container, from one capture to the next. */
interface Entry {
  readonly container: object;
  readonly isConstant: boolean;
  /** The last capture that met it, its twin in that capture, and the entry that was met next. */
  capture: number;
  twin: object;
  next: Entry | undefined;
}

const MIN_PRUNED = 64;

/**
 * Finds the twins of the containers that can hold no mark, such as arrays. A capture meets them in nearly the order of
 * the one before, so the next is guessed, and the `Map` is needed only where the state has changed.
 */
export class Unmarked {
  #entries = new Map<object, Entry>();
  readonly #head = { next: undefined } as Entry;
  #last = this.#head;
  #capture = 1;
  #count = 0;

  /** Undefined if this capture has not met the container. */
  twinOf(container: object): object | undefined {
    const entry = this.#entries.get(container);
    return entry?.capture === this.#capture ? entry.twin : undefined;
  }

  /** Its `twin` is the container itself, unless this capture has given it another. */
  entryOf(container: object): Entry {
    const last = this.#last;
    const entry = last.next?.container === container ? last.next : this.#lookUp(container);
    if (entry.capture !== this.#capture) {
      entry.capture = this.#capture;
      entry.twin = container;
      this.#last = last.next = entry;
      this.#count++;
    }
    return entry;
  }

  /** Ends a capture. Now and then, it forgets the containers that have left the state. */
  finish(): void {
    this.#last.next = undefined;
    if (this.#entries.size > 2 * this.#count + MIN_PRUNED) {
      this.#entries = new Map();
      for (let entry = this.#head.next; entry; entry = entry.next) this.#entries.set(entry.container, entry);
    }
    this.#last = this.#head;
    this.#count = 0;
    this.#capture++;
  }

  #lookUp(container: object): Entry {
    let entry = this.#entries.get(container);
    if (!entry) {
      entry = { container, isConstant: constants.has(container), capture: 0, twin: container, next: undefined };
      this.#entries.set(container, entry);
    }
    return entry;
  }
}
