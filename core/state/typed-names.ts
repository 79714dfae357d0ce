// Named properties on typed arrays, such as `grid.width`. The only way to list them lists every element too, which
// takes a hundred times as long as a copy. So an array is searched when it is new, and each name that is found is
// then looked for on every typed array.

/** A few short arrays cost little to search at every save. */
const SHORT = 16;
const FEW = 32;
const MAX_SEARCHED = 1 << 20;
const MAX_NAMES = 256;
/** A game that makes typed arrays all the time has only one in this many searched by its saves. */
const SKIPS_PER_SEARCH = 256;

const names = /* @__PURE__ */ new Set<string>();
const searched = /* @__PURE__ */ new WeakSet<object>();
/** How many elements saves may search now. */
let credit = MAX_SEARCHED;

const BUILT_IN = ["length", "buffer", "byteOffset", "byteLength", "-0"];

/** False for an index, and for a name that would hide where the array's elements are. */
export const isTypedName = (key: string): boolean => `${Number(key)}` !== key && !BUILT_IN.includes(key);

function listNames(array: Uint8Array): string[] {
  if (Object.values(array).length === array.length) return [];
  return Object.keys(array).slice(array.length).filter(isTypedName);
}

/** Searches an array that is new or short, or any `again`. Returns the names that came too late for its first search. */
export function searchForNames(array: Uint8Array, again = false): string[] {
  const isNew = !searched.has(array);
  if (array.length > MAX_SEARCHED || !(isNew || again || array.length <= SHORT)) return [];
  if (isNew) searched.add(array);
  const found = listNames(array).filter((name) => !names.has(name));
  for (const name of found) if (names.size < MAX_NAMES) names.add(name);
  return isNew ? [] : found;
}

/** For a save, which holds `count` arrays of this one's type. */
export function searchIfCheap(array: Uint8Array, count: number): void {
  if (array.length > SHORT || count > FEW) {
    if (array.length > MAX_SEARCHED || searched.has(array)) return;
    const cost = Math.max(array.length, SHORT);
    credit += cost / SKIPS_PER_SEARCH;
    if (credit < cost) return;
    credit -= cost;
  }
  searchForNames(array);
}

export const knowsNames = (): boolean => names.size > 0;

/** The named properties of a typed array, as far as they are known. */
export function namesOn(array: Uint8Array): string[] {
  const known = [...names].filter((name) => Object.hasOwn(array, name));
  // Only a listing gives their order.
  return known.length > 1 && array.length <= SHORT ? listNames(array) : known;
}
