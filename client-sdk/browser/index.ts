export { type Bindings, bindControls, type Controls, type Device } from "./controls.ts";
export { gamepad, type PadControl } from "./gamepad.ts";
export { lerp, lerpAngle } from "./interpolation.ts";
export { keyboard } from "./keyboard.ts";
export { type MouseBindings, type MouseOptions, mouse } from "./mouse.ts";
export { createOverlay } from "./overlay.ts";
export { createSmoother, type Smoother } from "./smoother.ts";
export { touch } from "./touch.ts";
export { createViews, type ViewOptions, type Views } from "./views.ts";
