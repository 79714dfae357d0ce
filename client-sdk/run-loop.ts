import type { Playback, RunOptions } from "./client.ts";

/** Where there is no display, as in Node. Half a tick at the usual rate, so that no tick is due for long. */
const HEADLESS_MS = 8;

interface LoopOptions {
  isClosed(): boolean;
  readInput?(): void;
  render: RunOptions["render"];
}

/** Reads input, updates and renders on each animation frame, until it is stopped or the playback is closed. */
export function runLoop(playback: Playback, { isClosed, readInput, render }: LoopOptions): () => void {
  let cancel = () => {};
  let rollbacks = playback.stats.rollbacks;

  function schedule() {
    if (typeof requestAnimationFrame === "function") {
      const request = requestAnimationFrame(frame);
      cancel = () => cancelAnimationFrame(request);
    } else {
      const timer = setTimeout(frame, HEADLESS_MS);
      cancel = () => clearTimeout(timer);
    }
  }

  function frame() {
    if (isClosed()) return;
    // First, so that an input or a render that throws once does not stop the match.
    schedule();
    readInput?.();
    playback.update();
    const { state, stats } = playback;
    if (state === undefined) return;
    render?.(state, { previous: playback.previous, alpha: playback.alpha, rolledBack: stats.rollbacks > rollbacks });
    rollbacks = stats.rollbacks;
  }

  schedule();
  return () => cancel();
}
