import * as v from "valibot";

type Area = "localStorage" | "sessionStorage";

/** A stored value. Where storage is blocked, or holds something else, the page gets `fallback` and carries on. */
export function stored<T>(area: Area, key: string, schema: v.GenericSchema<unknown, T>, fallback: T) {
  let latest = fallback;
  return {
    get(): T {
      try {
        return v.parse(schema, JSON.parse(window[area].getItem(key) ?? ""));
      } catch {
        return latest;
      }
    },
    set(value: T): void {
      latest = value;
      try {
        window[area].setItem(key, JSON.stringify(value));
      } catch {
        // It lasts as long as the page, then.
      }
    },
  };
}
