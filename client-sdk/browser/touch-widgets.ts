import { addElement } from "./element.ts";
import type { Switches } from "./switches.ts";

export const STICK_SIDES = ["left", "right", "up", "down"];

const STICK_TRAVEL = 40;
const STICK_DEAD_ZONE = 8;
const BUTTON_PITCH = 64;
const BUTTONS_PER_ROW = 3;
const IDLE = "#14102866";
const PRESSED = "#ffffff77";

const disc = (size: number) => `position:absolute;box-sizing:border-box;width:${size}px;height:${size}px;
  border-radius:50%;border:2px solid #fff8;background:${IDLE};display:grid;place-items:center;`;
const inset = (side: string, pixels: number) => `${side}:calc(${pixels}px + env(safe-area-inset-${side}, 0px));`;

/** Follows one finger from when it lands on `element` until it lifts. Returns a way to let go of it early. */
function followFinger(element: HTMLElement, on: Record<"down" | "move", (at: PointerEvent) => void> & { up(): void }) {
  let finger: number | undefined;
  const release = () => {
    finger = undefined;
    on.up();
  };
  element.style.pointerEvents = "auto";
  element.onpointerdown = (event) => {
    if (finger !== undefined) return;
    event.preventDefault();
    finger = event.pointerId;
    element.setPointerCapture(finger);
    on.down(event);
  };
  element.onpointermove = (event) => event.pointerId === finger && on.move(event);
  element.onpointerup = element.onpointercancel = (event) => event.pointerId === finger && release();
  return release;
}

/** A stick that centres itself wherever the thumb lands in the lower left. */
export function addStick(layer: HTMLElement) {
  const zone = addElement(layer, "div", "position:absolute;left:0;bottom:0;width:42%;height:min(65%, 300px)");
  zone.dataset.control = "stick";
  // On the narrowest phones it moves to the edge, clear of the buttons.
  const clear = "margin-left:min(0px, 100vw - 344px)";
  const base = addElement(zone, "div", disc(116) + inset("left", 24) + inset("bottom", 32) + clear);
  const knob = addElement(base, "div", `${disc(52)}background:#fff5`);
  let origin = { x: 0, y: 0 };
  let levels = [0, 0, 0, 0];

  const release = followFinger(zone, {
    down({ clientX: x, clientY: y }) {
      const home = base.getBoundingClientRect();
      origin = { x, y };
      base.style.translate = `${x - home.x - home.width / 2}px ${y - home.y - home.height / 2}px`;
    },
    move({ clientX, clientY }) {
      const distance = Math.hypot(clientX - origin.x, clientY - origin.y);
      const scale = distance < STICK_DEAD_ZONE ? 0 : 1 / Math.max(distance, STICK_TRAVEL);
      const x = (clientX - origin.x) * scale;
      const y = (clientY - origin.y) * scale;
      levels = [-x, x, -y, y];
      knob.style.translate = `${x * STICK_TRAVEL}px ${y * STICK_TRAVEL}px`;
    },
    up() {
      levels = [0, 0, 0, 0];
      base.style.translate = knob.style.translate = "";
    },
  });
  return { release, level: (name: string) => Math.max(0, levels[STICK_SIDES.indexOf(name)] ?? 0) };
}

/** Rows rise toward the right, along the sweep of a thumb. */
export function addButton(layer: HTMLElement, label: string, index: number, switches: Switches) {
  const column = index % BUTTONS_PER_ROW;
  const row = Math.floor(index / BUTTONS_PER_ROW);
  const place = inset("right", 12 + column * BUTTON_PITCH) + inset("bottom", 48 + row * BUTTON_PITCH - column * 16);
  const button = addElement(layer, "div", disc(BUTTON_PITCH - 4) + place, label);
  button.setAttribute("role", "button");
  const release = followFinger(button, {
    down() {
      switches.press(label);
      button.style.background = PRESSED;
    },
    move() {},
    up() {
      switches.release(label);
      button.style.background = IDLE;
    },
  });
  return { release };
}
