export { checkState, sharesObjects } from "./check.ts";
export { Classes } from "./classes.ts";
export { constant } from "./constant.ts";
export { decodeState } from "./decoding.ts";
export { diffStates, type StateDifference } from "./diff.ts";
export { encodeState } from "./encoding.ts";
export { hashState } from "./hash.ts";
export { type StateFormat, StateTape } from "./tape.ts";
export type { TapeHash } from "./tape-hash.ts";
