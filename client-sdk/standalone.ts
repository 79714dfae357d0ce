// The entry point of dist/rollroom.js, which is one file for a page that has no bundler.
export * from "./index.ts";
export * from "./ui/index.ts";
export * from "./wasm/index.ts";
