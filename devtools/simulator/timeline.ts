interface Appointment {
  time: number;
  order: number;
  action(): void;
}

const precedes = (a: Appointment, b: Appointment) => a.time < b.time || (a.time === b.time && a.order < b.order);

/** Virtual time, in milliseconds. What is due at the same moment runs in the order in which it was asked for. */
export class Timeline {
  now = 0;
  readonly #heap: Appointment[] = [];
  #order = 0;

  at(time: number, action: () => void): void {
    const heap = this.#heap;
    const appointment = { time: Math.max(time, this.now), order: this.#order++, action };
    let index = heap.length;
    for (; index > 0 && precedes(appointment, heap[(index - 1) >> 1]); index = (index - 1) >> 1) {
      heap[index] = heap[(index - 1) >> 1];
    }
    heap[index] = appointment;
  }

  after(delay: number, action: () => void): void {
    this.at(this.now + delay, action);
  }

  runUntil(time: number): void {
    while (this.#heap.length > 0 && this.#heap[0].time <= time) {
      const next = this.#takeFirst();
      this.now = next.time;
      next.action();
    }
    this.now = Math.max(this.now, time);
  }

  #takeFirst(): Appointment {
    const heap = this.#heap;
    const [first] = heap;
    const last = heap.pop() as Appointment;
    if (heap.length === 0) return first;
    let index = 0;
    for (let child = 1; child < heap.length; index = child, child = 2 * index + 1) {
      if (child + 1 < heap.length && precedes(heap[child + 1], heap[child])) child++;
      if (!precedes(heap[child], last)) break;
      heap[index] = heap[child];
    }
    heap[index] = last;
    return first;
  }
}

/** One action that can be moved or called off, like a `setTimeout` with its handle. */
export class Timer {
  /** Infinity while it is not set. */
  dueAt = Number.POSITIVE_INFINITY;
  readonly #timeline: Timeline;
  readonly #action: () => void;
  #generation = 0;

  constructor(timeline: Timeline, action: () => void) {
    this.#timeline = timeline;
    this.#action = action;
  }

  set(time: number): void {
    const generation = ++this.#generation;
    this.dueAt = time;
    if (!Number.isFinite(time)) return;
    this.#timeline.at(time, () => {
      if (generation !== this.#generation) return;
      this.dueAt = Number.POSITIVE_INFINITY;
      this.#action();
    });
  }

  clear(): void {
    this.set(Number.POSITIVE_INFINITY);
  }
}
