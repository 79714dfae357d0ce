import { type WasmInstance, wasmClass } from "../../client-sdk/wasm/index.ts";
import type { Swarm } from "../swarm.ts";

const ENTITY_BYTES = 32;

/**
 * A memory with entities of eight 32-bit integers from 1 MiB on: x, y, vx, vy, kind, health, timer and flags.
 * Places and speeds are random, in fixed point. A step moves them all several times.
 */
const source = (entities: number, mebibytes: number) => `(module
  (memory (export "memory") ${16 * mebibytes})
  (global $random (mut i32) (i32.const 1))
  (func $draw (param $bits i32) (result i32)
    (global.set $random (i32.add (i32.mul (global.get $random) (i32.const 1664525)) (i32.const 1013904223)))
    (i32.shr_u (global.get $random) (i32.sub (i32.const 32) (local.get $bits))))
  (func $spawn (local $at i32)
    (local.set $at (i32.const 0x100000))
    (loop
      (i32.store (local.get $at) (call $draw (i32.const 16)))
      (i32.store offset=4 (local.get $at) (call $draw (i32.const 16)))
      (i32.store offset=8 (local.get $at) (call $draw (i32.const 6)))
      (i32.store offset=12 (local.get $at) (call $draw (i32.const 6)))
      (i32.store offset=16 (local.get $at) (call $draw (i32.const 2)))
      (i32.store offset=20 (local.get $at) (i32.const 100))
      (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const ${ENTITY_BYTES})))
        (i32.const ${0x100000 + entities * ENTITY_BYTES})))))
  (start $spawn)
  (func (export "move") (param $push i32) (local $at i32)
    (local.set $at (i32.const 0x100000))
    (loop
      (i32.store16 (local.get $at)
        (i32.add (i32.add (i32.load (local.get $at)) (i32.load offset=8 (local.get $at))) (local.get $push)))
      (i32.store16 offset=4 (local.get $at) (i32.add (i32.load offset=4 (local.get $at)) (i32.load offset=12 (local.get $at))))
      (i32.store offset=24 (local.get $at) (i32.rem_u (i32.add (i32.load offset=24 (local.get $at)) (i32.const 1)) (i32.const 60)))
      (br_if 0 (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const ${ENTITY_BYTES})))
        (i32.const ${0x100000 + entities * ENTITY_BYTES}))))))`;

/** Enough that a step takes about 0.2 ms. */
const MOVES_PER_STEP = 6;

export async function wasmSwarm(entities: number, mebibytes = 16): Promise<Swarm<{ cart: WasmInstance }>> {
  const wabt = await (await import("wabt")).default();
  const { buffer } = wabt.parseWat("swarm.wat", source(entities, mebibytes)).toBinary({});
  const Cart = wasmClass(new WebAssembly.Module(new Uint8Array(buffer)));
  return {
    classes: { Cart },
    init: () => ({ cart: new Cart() }),
    step({ cart }, push) {
      for (let move = 0; move < MOVES_PER_STEP; move++) cart.exports.move(push);
    },
  };
}
