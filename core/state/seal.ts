import { RollroomError } from "../errors.ts";
import type { Classes } from "./classes.ts";
import { constant } from "./constant.ts";
import { mixValue } from "./hash.ts";
import { pathOf, walk } from "./walk.ts";

/** Makes a game's content a constant, and returns its hash. */
export function sealContent(content: unknown, classes: Classes): number {
  let hash = 0;
  try {
    for (const place of walk(content)) {
      if (Object.prototype.toString.call(place.value) !== "[object Module]") continue;
      const problem = "is a module, which each bundler builds its own way. Give one of its exports, such as default.";
      throw new RollroomError("bad_state", `${pathOf(place)} ${problem}`);
    }
    // Each part is hashed in turn, since a constant's own hash does not see into a cycle.
    for (const { value } of walk(constant(content))) hash = mixValue(hash, value, classes, content);
  } catch (cause) {
    if (!(cause instanceof RollroomError)) throw cause;
    throw new RollroomError(cause.code, cause.message.replace(/^state/, "content"));
  }
  return hash >>> 0;
}
