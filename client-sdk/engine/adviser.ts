import { messageOf, RollroomError, requireInteger } from "../../core/errors.ts";
import type { AnyInput, InputLayout } from "../../core/input-layout.ts";
import type { PredictionStats, Predictor, SeatPredictor } from "../predictor.ts";

/** One seat's predictor, as the engine needs it: it speaks in packed inputs, and its faults are named as its own. */
export class Adviser {
  readonly player: unknown;
  readonly #layout: InputLayout;
  readonly #predictor: SeatPredictor<AnyInput>;
  #packed = -1;
  #unpacked: Readonly<AnyInput> | undefined;

  constructor(predictor: Predictor<AnyInput>, layout: InputLayout, seat: number, player: unknown) {
    this.player = player;
    this.#layout = layout;
    this.#predictor = blame("forSeat", () => {
      const made = predictor.forSeat({ seat, player, fields: layout.fields });
      if (typeof made?.guess !== "function") throw new Error("it must return an object with a guess function.");
      return made;
    });
  }

  guess(frame: number, before: (frames: number) => number): number {
    return blame("guess", () => {
      const input = this.#predictor.guess(frame, (frames) =>
        this.#unpack(before(requireInteger("bad_option", "The argument of before", frames, 1, Infinity))),
      );
      if (input?.constructor !== Object) throw new Error(`it must return an input, not ${String(input)}.`);
      return input === this.#unpacked ? this.#packed : this.#layout.pack(input, before(1));
    });
  }

  learn(frame: number, packed: number): void {
    blame("learn", () => this.#predictor.learn?.(frame, this.#unpack(packed)));
  }

  observe(frame: number, state: unknown): void {
    blame("observe", () => this.#predictor.observe?.(frame, state));
  }

  stats(): PredictionStats | undefined {
    return blame("stats", () => this.#predictor.stats?.());
  }

  /** Most frames repeat the one before, and share its object. */
  #unpack(packed: number): Readonly<AnyInput> {
    if (packed !== this.#packed || !this.#unpacked) this.#unpacked = Object.freeze(this.#layout.unpack(packed));
    this.#packed = packed;
    return this.#unpacked;
  }
}

function blame<Result>(method: string, call: () => Result): Result {
  try {
    return call();
  } catch (cause) {
    const code = cause instanceof RollroomError ? cause.code : "game_error";
    throw new RollroomError(code, `The predictor's ${method} failed: ${messageOf(cause)}`, { cause });
  }
}
