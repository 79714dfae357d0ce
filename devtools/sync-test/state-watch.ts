import { RollroomError } from "../../core/errors.ts";
import type { Classes } from "../../core/state/classes.ts";
import { constants } from "../../core/state/constant.ts";
import { ARRAY, isObject, isTyped, type TypedArray } from "../../core/state/containers.ts";
import { listNames, namesOn } from "../../core/state/typed-names.ts";
import { type Place, pathOf, walk } from "../../core/state/walk.ts";

/** NaN spreads, so later ones are most often caused by the first. */
const MAX_NAN_PLACES = 5;
const NAN_CURE = "Look for a misspelt or missing field, or for 0 / 0, in what it is computed from.";
const SEALED = "was sealed while in the state, which a rollback does not undo. Seal it when it is made, or freeze it.";
const MISSED =
  "a named property that saves would miss, since listing those of a long typed array is slow. Keep it beside the array. If a library adds it, put Object.assign(new Uint8Array(), { itsName: 0 }) in the first state: a name that saves know is found on every typed array.";
/** A typed array is searched for named properties on every frame if it has this many elements, and less often if more. */
const SEARCHED_PER_FRAME = 4096;
/** Past this length, an engine may be unable to list an array's keys. */
const MAX_LISTED = 1 << 22;
const FILL_CURE =
  "fill() puts one object in every place: use Array.from({ length }, () => ({})), or constant() if it never changes";

/** Looks at the state after each frame, for the slips that every client makes alike. */
export class StateWatch {
  readonly #met = new WeakSet<object>();
  readonly #extensible = new WeakSet<object>();
  readonly #searched = new WeakSet<object>();
  readonly #nanPlaces = new Set<string>();

  /** Throws for an array that was filled with one new object. */
  checkFills(state: unknown, classes: Classes): void {
    const references = new Map<unknown, Place[]>();
    for (const place of walkOwn(state, classes)) {
      const places = references.get(place.value) ?? [];
      references.set(place.value, places);
      places.push(place);
    }
    for (const [value, [first, ...others]] of references) {
      if (!isObject(value) || this.#met.has(value)) continue;
      this.#met.add(value);
      // An object that is held elsewhere too, such as the target of every enemy, is shared on purpose.
      const array = first.parent?.value;
      const fills = Array.isArray(array) && others.length > 0 && others.every(({ parent }) => parent === first.parent);
      if (fills && others.length + 1 === array.length) {
        throw new RollroomError(
          "bad_state",
          `${pathOf(others[0])} is the same object as ${pathOf(first)}. ${FILL_CURE}.`,
        );
      }
    }
  }

  /** Throws for an object that was open to new keys on an earlier frame, and is now closed to them but not frozen. */
  checkSeals(state: unknown, classes: Classes): void {
    for (const place of walkOwn(state, classes)) {
      const { value } = place;
      if (!isObject(value)) continue;
      if (Object.isExtensible(value)) this.#extensible.add(value);
      else if (this.#extensible.has(value) && !Object.isFrozen(value)) {
        throw new RollroomError("bad_state", `${pathOf(place)} ${SEALED}`);
      }
    }
  }

  /**
   * Throws for a named property of a typed array that saves have not found. The state must just have been saved.
   * On frame 0, every array is searched.
   */
  checkTypedNames(state: unknown, classes: Classes, frame: number): void {
    for (const place of walkOwn(state, classes)) {
      const array = place.value as TypedArray;
      if (place.first || !ArrayBuffer.isView(array)) continue;
      if (this.#searched.has(array) && frame % Math.ceil(array.length / SEARCHED_PER_FRAME) > 0) continue;
      this.#searched.add(array);
      const known = namesOn(array);
      if (Object.values(array).length === array.length + known.length) continue;
      if (array.length > MAX_LISTED) throw new RollroomError("bad_state", `${pathOf(place)} has ${MISSED}`);
      const missed = listNames(array).find((name) => !known.includes(name));
      if (missed !== undefined) throw new RollroomError("bad_state", `${pathOf(place)}.${missed} is ${MISSED}`);
    }
  }

  /** Describes each NaN that is in a new kind of place: one for `state.bullets[3].x` stands for every bullet's. */
  findNaNs(state: unknown, classes: Classes): string[] {
    const found: string[] = [];
    if (this.#nanPlaces.size >= MAX_NAN_PLACES) return found;
    for (const holder of [...walkOwn(state, classes)]) {
      if (holder.kind === undefined) continue;
      const elements = isTyped(holder.kind) && (holder.value as unknown[]);
      const parent = elements ? { ...holder, kind: ARRAY } : holder;
      const items = elements || (holder.items as unknown[]);
      if (elements && !Uint8Array.prototype.includes.call(elements, NaN)) continue;
      for (let index = 0; index < items.length && this.#nanPlaces.size < MAX_NAN_PLACES; index++) {
        if (!Number.isNaN(items[index])) continue;
        const path = pathOf({ value: NaN, parent, index });
        const place = path.replace(/\d+/g, "");
        if (!this.#nanPlaces.has(place)) found.push(`${path} became NaN. ${NAN_CURE}`);
        this.#nanPlaces.add(place);
        if (holder.kind >= ARRAY) break;
      }
    }
    return found;
  }
}

/** The places whose contents the rules set. */
const walkOwn = (state: unknown, classes: Classes) =>
  walk(state, (container) => constants.has(container) || classes.opaqueTypeOf(container));
