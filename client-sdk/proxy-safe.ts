/**
 * Lets an object be used through a Proxy, as when a page keeps it in a Vue `ref`. Private members cannot be reached
 * with a Proxy as `this`, so each method and accessor is bound to the object itself.
 */
export function makeProxySafe(object: object): void {
  for (let type = Object.getPrototypeOf(object); type !== Object.prototype; type = Object.getPrototypeOf(type)) {
    for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(type))) {
      if (name === "constructor" || Object.hasOwn(object, name)) continue;
      for (const part of ["value", "get", "set"] as const) member[part] &&= member[part].bind(object);
      Object.defineProperty(object, name, member);
    }
  }
  // Vue leaves an object with a tag of its own alone, and so does not track a state that changes on every tick.
  Object.defineProperty(object, Symbol.toStringTag, { value: "Rollroom" });
}
