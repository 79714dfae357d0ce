import { fetchReplay, openReplay, type Replay } from "rollroom";
import { button, h, setText } from "../../site/dom.ts";
import { waiting } from "../../site/notice.ts";
import { onAbort, type Screen } from "../../site/slot.ts";
import type { Brawler } from "../client.ts";
import { go, showWhenReady } from "../navigation.ts";
import { preferences } from "../preferences.ts";
import { brawler } from "../rules/index.ts";
import { scrubber } from "./scrubber.ts";
import { runOn } from "./stage.ts";
import { toggle } from "./widgets.ts";

/** A room's latest match. */
export function roomReplay(room: string): Screen {
  return (signal) => open(fetchReplay({ room, signal }), `${room}.rollroom`, signal);
}

export function fileReplay(file: File): Screen {
  return (signal) => open(file.arrayBuffer(), file.name, signal);
}

function open(arriving: Promise<Uint8Array<ArrayBuffer> | ArrayBuffer>, name: string, signal: AbortSignal) {
  const opened = arriving.then(async (bytes): Promise<Screen> => {
    const replay = await openReplay(brawler, bytes);
    return (signal) => viewer(replay, new File([bytes], name), signal);
  });
  showWhenReady(signal, opened);
  return waiting("Loading the replay");
}

function viewer(replay: Replay<Brawler>, file: File, signal: AbortSignal): HTMLElement {
  // For the curious: try `replay.step()` in the console.
  Object.assign(window, { replay });
  const canvas = h("canvas", { role: "img", "aria-label": "The fight" });
  const view = runOn(canvas, replay, { muted: !preferences.sound.get() }, signal);
  const href = URL.createObjectURL(file);
  onAbort(
    signal,
    () => replay.close(),
    () => URL.revokeObjectURL(href),
  );
  const banner = h("p", { className: "banner", role: "status" });
  replay.on("desync", () => setText(banner, "From here on, this is not the match that was played."));
  replay.play();

  const toolbar = h(
    "div",
    "toolbar",
    button("Home", () => go(), "small"),
    h("span", "caption", `Replay, ${(file.size / 1000).toFixed(1)} kB`),
    h("a", { className: "button small", href, download: file.name }, "Download"),
    toggle("Sound", preferences.sound, (on) => view.setMuted(!on)),
  );
  return h("div", "arena replay", toolbar, h("div", "stage", canvas, banner), scrubber(replay, signal));
}
