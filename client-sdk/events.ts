type Listener = (payload: never) => void;

/** Events wait for `flush`, so that no listener runs, or throws, while the engine is part-way through a frame. */
export class Events<Payloads> {
  /** While true nothing is delivered, because the author has had no chance to listen yet. */
  held = false;
  readonly #listeners = new Map<keyof Payloads, Set<Listener>>();
  readonly #queue: [keyof Payloads, unknown][] = [];

  on<Name extends keyof Payloads>(name: Name, listener: (payload: Payloads[Name]) => void): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  isHeard(name: keyof Payloads): boolean {
    return (this.#listeners.get(name)?.size ?? 0) > 0;
  }

  emit<Name extends keyof Payloads>(name: Name, payload: Payloads[Name]): void {
    this.#queue.push([name, payload]);
  }

  flush(): void {
    while (!this.held && this.#queue.length > 0) {
      const [name, payload] = this.#queue.shift() as [keyof Payloads, never];
      for (const listener of [...(this.#listeners.get(name) ?? [])]) {
        try {
          listener(payload);
        } catch (error) {
          // As in the DOM: it is reported as uncaught, and stops neither the other listeners nor the caller.
          queueMicrotask(() => {
            throw error;
          });
        }
      }
    }
  }
}
