export { checkState, sharesObjects } from "./check.ts";
export { Classes } from "./classes.ts";
export { constant } from "./constant.ts";
export { decodeState, encodeState } from "./encoding.ts";
export { hashState, sealContent } from "./hash.ts";
export { Instances } from "./instances.ts";
export { type OpaqueHooks, opaque } from "./opaque.ts";
export { StateSave } from "./save.ts";
export { hashSave } from "./save-hash.ts";
