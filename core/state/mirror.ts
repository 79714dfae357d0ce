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
import { hasShape, type Shape, shapeOf } from "./shape.ts";

/** Copies `source`, reusing `into`, which must be undefined or an earlier result. Only constants are shared. */
export function mirrorState<T>(source: T, into: T | undefined): T {
  const lastShapeAt: Shape[] = [];
  let depth = 0;

  const mirror = (value: unknown, old: unknown): unknown => {
    if (!isObject(value)) return isCode(value) ? refuse(source) : value;
    if (constants.has(value)) return value;
    const kind = kindOf(value);
    if (kind === UNSUPPORTED || ++depth > MAX_WRAPPED_DEPTH) refuse(source);
    const reusable = kindOf(old) === kind && !constants.has(old as object);
    const copy = mirrorContainer(value, kind, reusable ? (old as object) : undefined);
    depth--;
    return copy;
  };

  const mirrorContainer = (value: object, kind: number, target: object | undefined): object => {
    if (kind >= TYPED) {
      if ((target as TypedArray)?.length !== (value as TypedArray).length) return build(kind, bytesOf(value));
      (target as TypedArray).set(value as TypedArray);
      return target as object;
    }
    if (target && kind < ARRAY) {
      if (!lastShapeAt[depth] || !hasShape(value, lastShapeAt[depth])) lastShapeAt[depth] = shapeOf(value);
      const shape = lastShapeAt[depth];
      if (hasShape(target, shape)) {
        shape.mirror(value as Fields, target as Fields, mirror);
        return target;
      }
    }
    const items = kind === ARRAY ? (value as unknown[]) : itemsOf(value, kind);
    const copies = ((kind === ARRAY ? target : target && itemsOf(target, kind)) ?? []) as unknown[];
    for (let index = 0; index < items.length; index++) copies[index] = mirror(items.at(index), copies[index]);
    copies.length = items.length;
    return build(kind, copies, target);
  };

  return mirror(source, into) as T;
}
