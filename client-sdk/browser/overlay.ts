import type { Stats } from "../stats.ts";
import { addElement } from "./element.ts";
import { addGraph } from "./graph.ts";

export interface Overlay {
  /** Restyle it to move it, or set its `hidden`. */
  readonly element: HTMLElement;
  dispose(): void;
}

const SAMPLE_MS = 100;
const PANEL = `top:8px;right:8px;z-index:20;width:180px;padding:8px 10px;border-radius:8px;pointer-events:none;
  background:#0d0b1ad9;color:#e8e6f5;font:11px/1.5 ui-monospace,Menlo,Consolas,monospace;text-align:left`;

/** Graphs a client's connection over the last nine seconds, in a corner of the viewport or of a positioned `parent`. */
export function createOverlay(client: { readonly stats: Stats }, { parent }: { parent?: HTMLElement } = {}): Overlay {
  const element = addElement(parent ?? document.body, "div", `position:${parent ? "absolute" : "fixed"};${PANEL}`);
  element.className = "rollroom-overlay";
  element.setAttribute("role", "group");
  element.setAttribute("aria-label", "Network statistics");
  const ping = addGraph(element, { label: "ping", colour: "#6fe3c1", least: 100 });
  const advantage = addGraph(element, { label: "advantage", colour: "#7fb8ff", least: 2, signed: true });
  const rollback = addGraph(element, { label: "rollback", colour: "#ff8a7a", least: 8 });
  const tick = addGraph(element, { label: "tick time", colour: "#ffd479", least: 1 });
  const summary = addElement(element, "div", "opacity:.75;white-space:pre-line");

  let rollbacks = client.stats.rollbacks;
  let deepest = 0;
  let sampledAt = -Infinity;
  let request = requestAnimationFrame(watch);

  function watch(now: number): void {
    request = requestAnimationFrame(watch);
    const { stats } = client;
    // Looked at on every frame, so that a deep rollback between two samples still shows.
    if (stats.rollbacks !== rollbacks) deepest = Math.max(deepest, stats.rollbackDepth);
    rollbacks = stats.rollbacks;
    if (now - sampledAt < SAMPLE_MS) return;
    sampledAt = now;
    const { rtt, jitter, frameAdvantage, time } = stats;
    const spent = time.step + time.save + time.restore + time.hash;
    ping(rtt, `${rtt.toFixed(0)} ±${jitter.toFixed(0)} ms`);
    advantage(frameAdvantage, `${frameAdvantage > 0 ? "+" : ""}${frameAdvantage.toFixed(1)} f`);
    rollback(deepest, `${deepest} f`);
    tick(spent, `${spent.toFixed(2)} ms`);
    summary.textContent = `${stats.grade}, delay ${stats.delay}\n${rollbacks} rollbacks, ${stats.filledFrames} filled`;
    deepest = 0;
  }

  return {
    element,
    dispose() {
      cancelAnimationFrame(request);
      element.remove();
    },
  };
}
