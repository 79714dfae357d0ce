;; A cartridge with state in every place that a module has for it.
(module
  (import "env" "scored" (func $scored (param i32)))
  (memory (export "memory") 1 8)
  (global $frame (export "frame") (mut i32) (i32.const 0))
  ;; Not exported, as in carts that keep their variables in globals.
  (global $random (mut i64) (i64.const 88172645463325252))

  (func $draw (result i32)
    (global.set $random
      (i64.add (i64.mul (global.get $random) (i64.const 6364136223846793005)) (i64.const 1442695040888963407)))
    (i32.wrap_i64 (i64.shr_u (global.get $random) (i64.const 33))))

  (func $x (export "x") (param $seat i32) (result i32)
    (i32.load (i32.shl (local.get $seat) (i32.const 2))))

  ;; A move leaves a mark somewhere in memory, and now and then grows it.
  (func (export "move") (param $seat i32) (param $by i32)
    (if (i32.eqz (local.get $by)) (then (return)))
    (i32.store (i32.shl (local.get $seat) (i32.const 2)) (i32.add (call $x (local.get $seat)) (local.get $by)))
    (if (i32.and (call $draw) (i32.const 15)) (then (return)))
    (call $scored (local.get $seat))
    (drop (memory.grow (i32.const 1)))
    (i32.store8
      (i32.add (i32.const 64) (i32.rem_u (call $draw) (i32.sub (i32.shl (memory.size) (i32.const 16)) (i32.const 64))))
      (memory.size)))

  (func (export "update")
    (global.set $frame (i32.add (global.get $frame) (i32.const 1)))))
