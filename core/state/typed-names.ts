// Named properties on typed arrays, such as `grid.width`. The only way to list them lists every element too, which
// takes a hundred times as long as a copy. So an array is searched when it is new, and each name that is found is
// then looked for on every typed array. `syncTest` refuses a name that this would miss.

/** A few short arrays cost little to search at every save. */
const SHORT = 16;
const FEW = 32;
/** A listing takes dozens of bytes for each element, which a Worker cannot spare for a longer array. */
const MAX_SEARCHED = 1 << 20;
const MAX_NAMES = 256;
/** A game that makes typed arrays all the time has only one in this many searched by its saves. */
const SKIPS_PER_SEARCH = 256;

const names = /* @__PURE__ */ new Set<string>();
const searched = /* @__PURE__ */ new WeakSet<object>();

const BUILT_IN = ["length", "buffer", "byteOffset", "byteLength", "-0"];

/** False for an index, and for a name that would hide where the array's elements are. */
export const isTypedName = (key: string): boolean => `${Number(key)}` !== key && !BUILT_IN.includes(key);

export function listNames(array: Uint8Array): string[] {
  if (Object.values(array).length === array.length) return [];
  return Object.keys(array).slice(array.length).filter(isTypedName);
}

/** `found` are all the names that this array has now. */
export function learnNames(array: object, found: readonly string[]): void {
  searched.add(array);
  for (const name of found) if (names.size < MAX_NAMES) names.add(name);
}

/** Searches an array that is new or short, or any `again`. */
export function searchForNames(array: Uint8Array, again = false): void {
  if (array.length > MAX_SEARCHED) return;
  if (again || array.length <= SHORT || !searched.has(array)) learnNames(array, listNames(array));
}

/** Rations the searches of one save. Its first capture searches every new array. */
export class NameSearch {
  readonly #isUnrationed: boolean;
  /** How many elements it may search now. */
  #credit = Infinity;

  constructor(isUnrationed: boolean) {
    this.#isUnrationed = isUnrationed;
  }

  /** `count` is how many arrays of this one's type the save holds. */
  visit(array: Uint8Array, count: number): void {
    if (!this.#isUnrationed && (array.length > SHORT || count > FEW)) {
      if (array.length > MAX_SEARCHED || searched.has(array)) return;
      const cost = Math.max(array.length, SHORT);
      this.#credit += cost / SKIPS_PER_SEARCH;
      if (this.#credit < cost) return;
      this.#credit -= cost;
    }
    searchForNames(array, this.#isUnrationed);
  }

  endCapture(): void {
    this.#credit = Math.min(this.#credit, MAX_SEARCHED);
  }
}

export const knowsNames = (): boolean => names.size > 0;

/** The named properties of a typed array, as far as they are known. */
export function namesOn(array: Uint8Array): string[] {
  const known = [...names].filter((name) => Object.prototype.propertyIsEnumerable.call(array, name));
  // Only a listing gives their order.
  return known.length > 1 && array.length <= SHORT ? listNames(array) : known;
}
