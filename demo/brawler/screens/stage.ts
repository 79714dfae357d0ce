import type { Playback, RunOptions } from "rollroom";
import { onAbort } from "../../site/slot.ts";
import type { Brawler } from "../client.ts";
import { createView, type View, type ViewOptions } from "../view/index.ts";

type StageOptions = ViewOptions & Pick<RunOptions<Brawler>, "input"> & { onFrame?(): void };

/** Runs a match or a replay, and shows it on a canvas. This is all the wiring between Rollroom and the view. */
export function runOn(
  canvas: HTMLCanvasElement,
  playback: Playback<Brawler>,
  { input, onFrame, ...options }: StageOptions,
  signal: AbortSignal,
): View {
  const view = createView(canvas, options);
  onAbort(
    signal,
    playback.on("effect", view.effect),
    playback.on("cancel", view.cancel),
    playback.on("reset", view.reset),
    playback.run({
      input,
      render(state, frame) {
        view.render(state, frame);
        onFrame?.();
      },
    }),
    view.dispose,
  );
  return view;
}
