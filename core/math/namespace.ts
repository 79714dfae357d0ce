// A file of its own, so that a bundler can drop it. esbuild keeps a stub of any module that an entry point imports
// directly and that `exactMath` also imports on demand.
export * as math from "./index.ts";
