import { refuse } from "./check.ts";
import { constants } from "./constant.ts";
import {
  ARRAY,
  build,
  bytesOf,
  type Fields,
  isCode,
  isObject,
  itemsOf,
  kindOf,
  MAX_WRAPPED_DEPTH,
  TYPED,
  type TypedArray,
  UNSUPPORTED,
} from "./containers.ts";
import { hasKeys } from "./shape.ts";

/** Copies `source`, reusing `into`, which must be undefined or an earlier result. Only constants are shared. */
export function mirrorState<T>(source: T, into: T | undefined): T {
  const mirror = (value: unknown, old: unknown, depth: number): unknown => {
    if (!isObject(value)) return isCode(value) ? refuse(source) : value;
    if (constants.has(value)) return value;
    const kind = kindOf(value);
    if (kind === UNSUPPORTED || depth >= MAX_WRAPPED_DEPTH) refuse(source);
    const target = kindOf(old) === kind && !constants.has(old as object) ? (old as Fields) : undefined;
    if (kind >= TYPED) {
      if (target?.length !== (value as TypedArray).length) return build(kind, bytesOf(value));
      (old as TypedArray).set(value as TypedArray);
      return old;
    }
    if (target && kind < ARRAY && hasKeys(value, Object.keys(target))) {
      for (const key in value) target[key] = mirror((value as Fields)[key], target[key], depth + 1);
      return target;
    }
    const items = itemsOf(value, kind);
    const copies = target ? itemsOf(target, kind) : [];
    for (let index = 0; index < items.length; index++) copies[index] = mirror(items[index], copies[index], depth + 1);
    copies.length = items.length;
    return build(kind, copies, target);
  };
  return mirror(source, into, 0) as T;
}
