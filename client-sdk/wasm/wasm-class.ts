import { RollroomError } from "../../core/errors.ts";
import { opaque } from "../../core/state/opaque.ts";
import { Machine, readSave } from "./machine.ts";

/** What a module's exports are taken for, unless `wasmClass` is given their type. */
export type WasmExports = Record<string, (...values: number[]) => number>;

/** An instance of a WebAssembly module that a state may hold. A rollback can replace both fields, so keep neither. */
export interface WasmInstance<Exports = WasmExports> {
  /** The module's exports. */
  readonly exports: Exports;
  /** The memory that it exports or imports. */
  readonly memory: WebAssembly.Memory;
}

/** A class for a game's `classes`. Each `new` gives a fresh instance of the module. */
export type WasmClass<Exports = WasmExports> = new () => WasmInstance<Exports>;

/**
 * Makes a module's memory and globals part of the state. `imports` may be a function, which is called for each instance:
 * that is how imports reach the instance's `memory`, and how a module that imports its memory gets one of its own.
 */
export function wasmClass<Exports = WasmExports>(
  module: WebAssembly.Module,
  imports: WebAssembly.Imports | ((instance: WasmInstance<Exports>) => WebAssembly.Imports) = {},
): WasmClass<Exports> {
  if (!(module instanceof WebAssembly.Module)) {
    const cure = 'Import one, as in import cart from "./cart.wasm".';
    throw new RollroomError("bad_game", `wasmClass takes a WebAssembly.Module. ${cure}`);
  }
  if (typeof imports !== "function" && WebAssembly.Module.imports(module).some(({ kind }) => kind === "memory")) {
    const cure = "Give wasmClass a function that returns the imports, with a new WebAssembly.Memory each time.";
    throw new RollroomError("bad_game", `This module imports its memory, which its instances must not share. ${cure}`);
  }

  const machines = new WeakMap<object, Machine>();
  const machineOf = (instance: object) => machines.get(instance) as Machine;
  const start = (instance: Instance) =>
    machines.set(instance, new Machine(module, typeof imports === "function" ? imports(instance) : imports));

  class Instance implements WasmInstance<Exports> {
    constructor() {
      start(this);
    }
    get exports() {
      return machineOf(this).exports as Exports;
    }
    get memory() {
      return machineOf(this).memory;
    }
  }

  return opaque(Instance, {
    save: (instance, spare) => machineOf(instance).save(spare),
    load(bytes, instance = new Instance()) {
      const save = readSave(bytes);
      if (!machineOf(instance).canLoad(save)) start(instance);
      machineOf(instance).load(save);
      return instance;
    },
  });
}
