import { refuse } from "./check.ts";
import { type Classes, NO_CLASSES } from "./classes.ts";
import { constants } from "./constant.ts";
import {
  ARRAY,
  comparedItemsOf,
  INSTANCE,
  isCode,
  isHole,
  isObject,
  kindOf,
  TYPED,
  type TypedArray,
} from "./containers.ts";
import { mix, mixPrimitive, mixText, mixTypedArray, SEED_FUNCTION, SEED_REFERENCE, seedOf } from "./mix.ts";

/** A container's own hash. In what is given to `hashState`, one of these stands for that container. */
export class Digest {
  hash: number;
  /** It is still being hashed, or a cycle can be reached from it. */
  cyclic = false;

  constructor(hash: number) {
    this.hash = hash;
  }
}

/** For each list of classes, since their names are hashed too. */
const constantDigests = /* @__PURE__ */ new WeakMap<Classes, WeakMap<object, Digest>>();

/**
 * A uint32 that is the same on every engine. Order counts, but for an instance's fields. -0 is not 0, and all
 * NaNs are one. It goes by value, and so cannot see which objects are shared. A game's state is hashed from its tape,
 * which can.
 */
export function hashState(value: unknown, classes = NO_CLASSES): number {
  return mixValue(0, value, classes, value) >>> 0;
}

/** `root` is what an error's path starts from. */
export function mixValue(hash: number, value: unknown, classes: Classes, root: unknown): number {
  if (isObject(value)) return mix(hash, digestOf(value, classes, root).hash);
  if (isCode(value)) return mixText(hash ^ SEED_FUNCTION, classes.nameOf(value) ?? refuse(root, classes));
  return mixPrimitive(hash, value);
}

/**
 * A part from which a cycle can be reached counts only as being there. So each container's hash is the same wherever
 * the walk began, and a constant's can be kept.
 */
function digestOf(top: object, classes: Classes, root: unknown): Digest {
  const kept = constantDigests.get(classes) ?? new WeakMap<object, Digest>();
  const known = kept.get(top);
  if (known) return known;
  constantDigests.set(classes, kept);
  const met = new Map<object, Digest>();
  const stack: { container: object; kind: number; items: unknown[]; at: number; digest: Digest; cyclic: boolean }[] =
    [];

  const find = (container: object) =>
    container instanceof Digest ? container : (kept.get(container) ?? met.get(container));
  const open = (container: object) => {
    const kind = kindOf(container);
    const name =
      kind === INSTANCE ? (classes.nameOf(Object.getPrototypeOf(container)) ?? refuse(root, classes)) : undefined;
    const digest = new Digest(seedOf(kind, name));
    digest.cyclic = true;
    if (kind >= TYPED) digest.hash = mixTypedArray(digest.hash, container as TypedArray, kind);
    met.set(container, digest);
    const items = kind < TYPED ? comparedItemsOf(container, kind) : [];
    stack.push({ container, kind, items, at: 0, digest, cyclic: false });
  };

  if (!find(top)) open(top);
  while (stack.length > 0) {
    const frame = stack[stack.length - 1];
    const { container, kind, items, at, digest } = frame;
    const item = items[at];
    if (at === items.length) {
      stack.pop();
      digest.cyclic = frame.cyclic;
      if (constants.has(container)) kept.set(container, digest);
      continue;
    }
    if (isHole(items, at)) refuse(root, classes);
    if (kind < ARRAY && at % 2 === 0) digest.hash = mixText(digest.hash, item as string);
    else if (!isObject(item)) digest.hash = mixValue(digest.hash, item, classes, root);
    else {
      const part = find(item);
      if (!part) {
        // The same item is looked at again once it has been hashed.
        open(item);
        continue;
      }
      frame.cyclic ||= part.cyclic;
      digest.hash = mix(digest.hash, part.cyclic ? SEED_REFERENCE : part.hash);
    }
    frame.at++;
  }
  return find(top) as Digest;
}
