import { type Controls, createOverlay } from "rollroom";
import { button, h, setText } from "../../site/dom.ts";
import { createSlot, onAbort, type Screen, watch } from "../../site/slot.ts";
import { type BrawlerClient, namesOf, type Snapshot } from "../client.ts";
import { go } from "../navigation.ts";
import { preferences } from "../preferences.ts";
import type { Input } from "../rules/index.ts";
import { helpDialog, keyHints } from "./help.ts";
import type { Mode } from "./match.ts";
import { results } from "./results.ts";
import { runOn } from "./stage.ts";
import { toggle } from "./widgets.ts";

export function fight(client: BrawlerClient, mode: Mode, toLobby: () => void, signal: AbortSignal): HTMLElement {
  const canvas = h("canvas", { role: "img", "aria-label": "The fight" });
  const banner = h("p", { className: "banner", role: "status" });
  const layer = h("div");
  const stage = h("div", "stage", canvas, layer, banner);
  const help = helpDialog(mode);

  let controls: Controls<Input>[] = [];
  const you = mode.kind === "couch" ? undefined : client.seat;
  const muted = !preferences.sound.get();
  const view = runOn(canvas, client, { you, muted, input: (index) => controls[index]?.read() ?? {} }, signal);
  const overlay = mode.clock ? undefined : createOverlay(client, { parent: stage });
  onAbort(signal, () => overlay?.dispose());

  // The controls last only while the fight does, so that the keys work on the results' buttons.
  const playing: Screen = (signal) => {
    controls = mode.controls(stage);
    onAbort(signal, ...controls.map(({ dispose }) => dispose));
    return keyHints(mode);
  };
  const ended: Screen = (signal) => {
    view.reset();
    return results(client, mode, toLobby, signal);
  };
  const showLayer = createSlot(layer, signal);

  watch(client, signal, (snapshot) => {
    if (snapshot.status !== "reconnecting") showLayer(snapshot.status === "ended" ? ended : playing);
    setText(banner, trouble(snapshot));
  });

  const toolbar = h(
    "div",
    "toolbar",
    button("Leave", () => go(), "small"),
    h("span", "caption", mode.clock ? "" : `${mode.kind === "watch" ? "Watching" : "Room"} ${client.room}`),
    mode.kind !== "watch" && button(mode.clock ? "Pause" : "Controls", help.open, "small"),
    toggle("Sound", preferences.sound, (on) => view.setMuted(!on)),
    overlay && toggle("Network", preferences.overlay, (on) => (overlay.element.hidden = !on)),
  );
  return h("div", "arena", toolbar, stage, help.element);
}

function trouble({ status, seats, waitingFor }: Snapshot): string {
  if (status === "reconnecting") return "Connection lost. Reconnecting…";
  if (status === "loading") return "Get ready…";
  if (status !== "playing") return "";
  const away = seats.filter(({ local, away, online }) => !local && (away || !online));
  if (away.length > 0) return `${namesOf(away)} ${away.length > 1 ? "are" : "is"} away. The fight goes on.`;
  const awaited = seats.filter(({ seat }) => waitingFor.includes(seat));
  return awaited.length > 0 ? `Waiting for ${namesOf(awaited)}…` : "";
}
