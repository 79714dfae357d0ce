import { NEVER } from "../../room/host.ts";

// A deadline moves later with almost every message. So both of these are only ever moved earlier: one that fires too
// soon finds nothing due, and is set again.

export class Timer {
  readonly #wake: () => void;
  #armedFor = NEVER;
  #handle: ReturnType<typeof setTimeout> | undefined;

  constructor(wake: () => void) {
    this.#wake = wake;
  }

  wakeBy(deadline: number): void {
    if (deadline !== NEVER && deadline >= this.#armedFor) return;
    // A pending timer would keep the object from hibernating.
    if (this.#armedFor !== NEVER) clearTimeout(this.#handle);
    this.#armedFor = deadline;
    if (deadline === NEVER) return;
    const fire = () => {
      this.#armedFor = NEVER;
      this.#wake();
    };
    // Delays are truncated, and the clock stands still until a timer moves it.
    this.#handle = setTimeout(fire, Math.max(1, Math.ceil(deadline - Date.now())));
  }
}

export class Alarm {
  readonly #storage: DurableObjectStorage;
  #armedFor = NEVER;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
  }

  /** Setting an alarm is billed as a row, so one that is set already is kept. */
  async recall(): Promise<void> {
    this.#armedFor = (await this.#storage.getAlarm()) ?? NEVER;
  }

  /** It has fired, or went with the rest of the storage. */
  forget(): void {
    this.#armedFor = NEVER;
  }

  wakeBy(deadline: number): void {
    const time = Math.ceil(deadline);
    if (time >= this.#armedFor) return;
    this.#armedFor = time;
    void this.#storage.setAlarm(time, { allowUnconfirmed: true });
  }
}
