import { type Controls, createOverlay } from "rollroom";
import { button, h, setText } from "../../site/dom.ts";
import { createSlot, onAbort, type Screen, watch } from "../../site/slot.ts";
import { type BrawlerClient, namesOf, type Seat } from "../client.ts";
import { preferences } from "../preferences.ts";
import type { Input } from "../rules/index.ts";
import { helpDialog, keyHints } from "./help.ts";
import { leaveButton } from "./leave.ts";
import type { Mode } from "./mode.ts";
import { results } from "./results.ts";
import { runOn } from "./stage.ts";
import { toggle } from "./widgets.ts";

const ARRIVAL_MS = 4000;

export function fight(client: BrawlerClient, mode: Mode, toLobby: () => void, signal: AbortSignal): HTMLElement {
  const canvas = h("canvas", { role: "img", "aria-label": "The fight" });
  const banner = h("p", { className: "banner", role: "status" });
  const layer = h("div");
  const stage = h("div", "stage", canvas, layer, banner, arrivals(client, signal));
  const help = helpDialog(client, mode);
  const leave = leaveButton(client, mode, signal);

  let controls: Controls<Input>[] = [];
  const you = mode.kind === "couch" ? undefined : client.seat;
  const muted = !preferences.sound.get();
  const input = (index: number) => controls[index]?.read() ?? {};
  const view = runOn(canvas, client, { you, muted, input, onFrame: update }, signal);
  const overlay = mode.offline ? undefined : createOverlay(client, { parent: stage });
  onAbort(signal, () => overlay?.dispose());

  // The controls last only while the fight does, so that the keys work on the results' buttons.
  const playing: Screen = (signal) => {
    controls = mode.controls(stage);
    onAbort(signal, ...controls.map(({ dispose }) => dispose));
    if (mode.kind !== "watch") help.openWhenWanted(signal);
    return keyHints(mode);
  };
  const ended: Screen = (signal) => {
    view.reset();
    return results(client, mode, toLobby, signal);
  };
  const showLayer = createSlot(layer, signal);

  function update(): void {
    // Only the fight that was running when the page came has to be caught up with.
    if (client.frame >= (mode.joinedAt ?? 0) || client.status === "ended") mode.joinedAt = undefined;
    setText(banner, trouble(client, mode));
    leave.update();
    if (mode.joinedAt === undefined) help.update();
  }
  watch(client, signal, ({ status }) => {
    if (status !== "reconnecting") showLayer(status === "ended" ? ended : playing);
    update();
  });

  const toolbar = h(
    "div",
    "toolbar",
    leave.button,
    h("span", "caption", mode.offline ? "" : `${mode.kind === "watch" ? "Watching" : "Room"} ${client.room}`),
    mode.kind !== "watch" && button(mode.offline ? "Pause" : "Controls", help.open, "small"),
    toggle("Sound", preferences.sound, (on) => view.setMuted(!on)),
    overlay && toggle("Network", preferences.overlay, (on) => (overlay.element.hidden = !on)),
  );
  return h("div", "arena", toolbar, stage, help.element, leave.dialog);
}

/** Names whoever drops into the fight, for a moment. */
function arrivals(client: BrawlerClient, signal: AbortSignal): HTMLElement {
  const element = h("p", { className: "arrival", role: "status" });
  let timer: ReturnType<typeof setTimeout> | undefined;
  let before = client.getSnapshot();
  watch(client, signal, (snapshot) => {
    const wasHere = ({ seat }: Seat) => before.seats.some((old) => old.seat === seat && !old.bot);
    const newcomers = snapshot.seats.filter((view) => !view.bot && !wasHere(view));
    before = snapshot;
    if (newcomers.length === 0 || snapshot.status !== "playing") return;
    setText(element, `Here comes ${namesOf(newcomers, snapshot)}!`);
    clearTimeout(timer);
    timer = setTimeout(setText, ARRIVAL_MS, element, "");
  });
  return element;
}

function trouble(client: BrawlerClient, { kind, joinedAt, waitsForSeat }: Mode): string {
  const snapshot = client.getSnapshot();
  const comings = client.state?.comings;
  const { status, seats, waitingFor } = snapshot;
  if (status === "reconnecting") return "Connection lost. Reconnecting…";
  if (joinedAt !== undefined) return "Catching up…";
  if (status === "loading") return "Get ready…";
  if (status !== "playing") return "";
  if (seats.some(({ local, away }) => local && away)) return "Catching up…";
  if (waitsForSeat) return "This fight is too far along to join. You are in the next one.";
  if (comings?.pause && kind === "watch") return "Paused";
  const away = seats.filter(({ local, away, online }) => !local && (away || !online));
  if (away.length > 0) return `${namesOf(away, snapshot)} ${away.length > 1 ? "are" : "is"} away. The fight goes on.`;
  const awaited = seats.filter(({ seat }) => waitingFor.includes(seat));
  return awaited.length > 0 ? `Waiting for ${namesOf(awaited, snapshot)}…` : "";
}
