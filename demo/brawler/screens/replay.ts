import { fetchReplay, type Game, openReplay, type Replay, RollroomError } from "rollroom";
import { button, h, setText } from "../../site/dom.ts";
import { problem, waiting } from "../../site/notice.ts";
import { createSlot, onAbort, type Screen } from "../../site/slot.ts";
import type { Brawler } from "../client.ts";
import { allowDoubleTaps, go, show, showWhenReady } from "../navigation.ts";
import { preferences } from "../preferences.ts";
import { brawler } from "../rules/index.ts";
import { brawlerVersion1, brawlerVersion2 } from "../rules/old-versions.ts";
import { scrubber } from "./scrubber.ts";
import { runOn } from "./stage.ts";
import { verdict } from "./verdict.ts";
import { toggle } from "./widgets.ts";

/** A browser keeps only so much in its history. */
const MAX_FILE_BYTES = 10_000_000;

/** A replay that has no address. It is kept in the history, so that it outlasts a reload. */
interface KeptFile {
  name: string;
  bytes: Uint8Array<ArrayBuffer>;
}

/** Without a number, it is the room's latest match. */
export function roomReplay(room: string, number: string | null): Screen {
  const match = number === null ? undefined : Number(number);
  const name = `${room}-replay${match ? `-${match}` : ""}.rollroom`;
  return (signal) => open(fetchReplay({ room, match, signal }), name, signal);
}

export function watchFile(file: KeptFile): void {
  go({ replay: "" }, file);
}

export function fileReplay(file: KeptFile | null): Screen {
  if (file) return (signal) => open(Promise.resolve(file.bytes), file.name, signal);
  return () => problem(new RollroomError("bad_replay", "This address was for a replay file. Open the file again."));
}

/** A button that asks for a replay file and plays it, with the input that it needs beside it. */
export function replayPicker(): HTMLElement[] {
  const picker = h("input", { type: "file", accept: ".rollroom", hidden: true });
  picker.onchange = async () => {
    const file = picker.files?.[0];
    if (!file) return;
    if (file.size <= MAX_FILE_BYTES)
      return watchFile({ name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
    go({ replay: "" });
    show(() => problem(new RollroomError("bad_replay", "That file is too large to be a replay of the brawler.")));
  };
  return [button("Open a replay file", () => picker.click()), picker];
}

function open(arriving: Promise<KeptFile["bytes"]>, name: string, signal: AbortSignal) {
  const opened = arriving.then(async (bytes): Promise<Screen> => {
    const orWith = (older: Game) => (error: RollroomError) =>
      error.code === "game_mismatch" ? openReplay(older as typeof brawler, bytes) : Promise.reject(error);
    const replay = await openReplay(brawler, bytes).catch(orWith(brawlerVersion2)).catch(orWith(brawlerVersion1));
    return (signal) => viewer(replay, new File([bytes], name), signal);
  });
  showWhenReady(signal, opened);
  return waiting("Loading the replay");
}

function viewer(replay: Replay<Brawler>, file: File, signal: AbortSignal): HTMLElement {
  // For the curious: try `replay.step()` in the console.
  Object.assign(window, { replay });
  // Stepping through the frames takes quick taps on one button.
  allowDoubleTaps(signal);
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

  const layer = h("div");
  const showLayer = createSlot(layer, signal);
  const ending: Screen = () => {
    const { end, state } = replay;
    const content = end ? verdict(end.result, state) : [h("p", {}, "The fight was still going on at this point.")];
    return h("div", "veil", h("section", "panel stack results", ...content));
  };
  const onFrame = () => showLayer(replay.frame === replay.length ? ending : undefined);

  const toolbar = h(
    "div",
    "toolbar",
    button("Home", () => go(), "small"),
    h("span", "caption", `Replay, ${(file.size / 1000).toFixed(1)} kB`),
    h("a", { className: "button small", href, download: file.name }, "Download"),
    toggle("Sound", preferences.sound, (on) => view.setMuted(!on)),
  );
  return h("div", "arena replay", toolbar, h("div", "stage", canvas, layer, banner), scrubber(replay, onFrame, signal));
}
