import { bytesOf } from "./containers.ts";

// The layout of an encoded state. Rooms and replays store these bytes, so it can only be added to.
// A value begins with one varint, `argument * TAGS + tag`. The comments say what the argument is.
export const LITERAL = 0; // an index into LITERALS, or else ANCESTOR or FUNCTION
export const INTEGER = 1; // the value, with its sign in the lowest bit
export const FLOAT = 2; // none; eight bytes follow
export const STRING = 3; // the count of UTF-16 units that follow, which keeps lone surrogates
export const BIGINT = 4; // as for a string, of its decimal digits
export const SEEN_STRING = 5; // an index into the strings so far
export const CONTAINER = 6; // twice the kind, plus one for a constant; a count and the items follow
export const SEEN_CONTAINER = 7; // an index into the containers that have been completed
export const TAGS = 8;

export const LITERALS: unknown[] = [undefined, null, false, true, NaN];
/** A reference to a container that is not complete yet, which makes a cycle. Its depth follows. */
export const ANCESTOR = 5;
/** A listed class or function. Its name follows, as a string. */
export const FUNCTION = 6;
/** The kind that is written for an instance. Its class's name comes before the count, as a string. */
export const INSTANCE_KIND = 16;

export const float = /* @__PURE__ */ new Float64Array(1);
export const floatBytes = /* @__PURE__ */ bytesOf(float);
