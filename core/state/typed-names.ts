// Named properties on typed arrays, such as `grid.width`. The only way to list them lists every element too, which
// takes a hundred times as long as a copy. So a long array is searched once, and each name that is found is then
// looked for on every long array.

const MAX_ALWAYS_SEARCHED = 16;
const MAX_SEARCHED = 1 << 20;
const MAX_NAMES = 256;
/** A game that makes long arrays all the time has only one in this many searched by its saves. */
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

/** Searches an array that is new, or any `again`. Returns the names that came too late for its first search. */
export function searchForNames(array: Uint8Array, again = false): string[] {
  const isNew = !searched.has(array);
  if (array.length <= MAX_ALWAYS_SEARCHED || array.length > MAX_SEARCHED || !(isNew || again)) return [];
  searched.add(array);
  const found = listNames(array).filter((name) => !names.has(name));
  for (const name of found) if (names.size < MAX_NAMES) names.add(name);
  return isNew ? [] : found;
}

export function searchIfCheap(array: Uint8Array): void {
  if (array.length <= MAX_ALWAYS_SEARCHED || array.length > MAX_SEARCHED || searched.has(array)) return;
  credit += array.length / SKIPS_PER_SEARCH;
  if (credit < array.length) return;
  credit -= array.length;
  searchForNames(array);
}

/** The named properties of a typed array, as far as they are known. */
export function namesOn(array: Uint8Array): string[] {
  if (array.length <= MAX_ALWAYS_SEARCHED) return listNames(array);
  return names.size === 0 ? [] : [...names].filter((name) => Object.hasOwn(array, name));
}
