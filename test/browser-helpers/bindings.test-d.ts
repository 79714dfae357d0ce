import { bindControls, gamepad, keyboard, touch } from "rollroom";
import { expectTypeOf } from "vitest";
import { brawler, type Input } from "../../demo/brawler/rules/index.ts";

const controls = bindControls(
  brawler,
  keyboard({ jump: "Space", x: { minus: "KeyA", plus: ["KeyD", "ArrowRight"] } }),
  gamepad({ jump: "A" }, { pad: 1 }),
  touch({ jump: "Jump" }),
);
expectTypeOf(controls.read()).toExtend<Partial<Input>>();

// @ts-expect-error: no such field
bindControls(brawler, keyboard({ jupm: "Space" }));
// @ts-expect-error: a number needs two directions
bindControls(brawler, keyboard({ x: "KeyA" }));
// @ts-expect-error: a button has no directions
bindControls(brawler, keyboard({ jump: { minus: "KeyA", plus: "KeyD" } }));
// @ts-expect-error: no such button on a pad
bindControls(brawler, gamepad({ jump: "Z" }));
