/// <reference path="../../wasm-files.d.ts" preserve="true" />
export { type WasmClass, type WasmExports, type WasmInstance, wasmClass } from "./wasm-class.ts";
