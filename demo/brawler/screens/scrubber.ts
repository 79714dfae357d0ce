import type { Replay } from "rollroom";
import { button, h, select, setText } from "../../site/dom.ts";
import { onAbort } from "../../site/slot.ts";
import type { Brawler } from "../client.ts";
import { brawler } from "../rules/index.ts";

const SPEEDS = [0.25, 0.5, 1, 2, 4].map((value) => ({ value, label: `${value}×` }));

/** The controls of a video. `onFrame` is called each time that they are brought up to date. */
export function scrubber(replay: Replay<Brawler>, onFrame: () => void, signal: AbortSignal): HTMLElement {
  const play = button("", () => (replay.paused ? replay.play() : replay.pause()), "primary");
  const time = h("time");
  const slider = h("input", { type: "range", max: String(replay.length), "aria-label": "Position" });
  slider.oninput = () => replay.seek(slider.valueAsNumber);
  slider.onpointerdown = () => replay.pause();
  const speed = select(SPEEDS, (value) => (replay.speed = value));
  speed.value = String(replay.speed);
  speed.ariaLabel = "Speed";
  const step = (label: string, name: string, frames: number) =>
    h("button", { "aria-label": name, title: name, onclick: () => replay.step(frames) }, label);

  let request = 0;
  function follow(): void {
    request = requestAnimationFrame(follow);
    slider.valueAsNumber = replay.frame;
    setText(play, replay.paused ? "Play" : "Pause");
    setText(time, `${clock(replay.frame)} / ${clock(replay.length)}`);
    onFrame();
  }
  follow();
  onAbort(signal, () => cancelAnimationFrame(request));

  const steps = [step("‹", "One frame back", -1), step("›", "One frame on", 1)];
  return h("div", "scrubber row", play, ...steps, slider, time, speed);
}

function clock(frame: number): string {
  const seconds = Math.floor(frame / brawler.identity.tickRate);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
