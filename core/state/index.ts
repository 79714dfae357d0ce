export { checkState } from "./check.ts";
export { constant } from "./constant.ts";
export { diffStates, type StateDifference } from "./diff.ts";
export { decodeState, encodeState } from "./encoding.ts";
export { hashState } from "./hash.ts";
export { mirrorState } from "./mirror.ts";
export { StateTape } from "./tape.ts";
