import { messageOf } from "../../../core/errors.ts";
import { locate } from "../../sync-test/call-watch.ts";
import { describeClient } from "../captions.ts";
import type { Experiment } from "../experiment.ts";
import type { Lab } from "../lab.ts";
import type { LabOptions, LabView } from "../options.ts";
import { SIDE_NAMES } from "../settings.ts";
import { h, type Part, setText } from "./dom.ts";

export interface Screen extends Part {
  dispose(): void;
}

/** What one client shows its player, or else a shot of its rollback. */
export function screen(lab: Lab, seat: number, options: LabOptions): Screen {
  const canvas = h("canvas", { role: "img", ariaLabel: `The game as ${SIDE_NAMES[seat]} sees it` });
  const badge = h("span", { className: "badge" });
  const facts = h("span", { className: "facts" });
  const thrown = h("pre", { className: "thrown", role: "alert" });
  const glass = h("div", { className: "glass" }, canvas, thrown, badge);
  const heading = h("figcaption", {}, h("b", {}, SIDE_NAMES[seat]), facts);
  const element = h("figure", { className: `screen side-${seat}` }, heading, glass);
  const view = guard(() => options.view(canvas, { seat, now: () => lab.clock }));
  let shown: Experiment | undefined;
  let rollbacks = 0;

  /** A view that throws shows its first error in place of the game, and the rest of the lab goes on. */
  function guard<T>(work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!thrown.textContent) setText(thrown, `The view threw: ${messageOf(error)}\n  at ${locate(error)}`);
      return undefined;
    }
  }

  const render: LabView["render"] = (state, info) => guard(() => view?.render(state, info));

  function follow(experiment: Experiment): void {
    const { client } = experiment.sides[seat].player;
    shown = experiment;
    rollbacks = client.stats.rollbacks;
    if (view) setText(thrown, "");
    guard(() => view?.reset?.());
    client.on("effect", (effect) => guard(() => view?.effect?.(effect)));
    client.on("cancel", (effect) => guard(() => view?.cancel?.(effect)));
    client.on("reset", () => guard(() => view?.reset?.()));
  }

  function update(): void {
    const { experiment, inspection } = lab;
    const { client, device } = experiment.sides[seat].player;
    const { state, previous, alpha, stats } = client;
    const shot = inspection?.side === seat ? inspection.film.shots[inspection.shot] : undefined;
    if (experiment !== shown) follow(experiment);
    if (shot) render(shot.state, { previous: shot.state, alpha: 1, rolledBack: false });
    else if (state !== undefined) render(state, { previous, alpha, rolledBack: stats.rollbacks > rollbacks });
    rollbacks = stats.rollbacks;

    const stage = ["Wrong present", "Restored"][inspection?.shot ?? 0] ?? "Replaying";
    const mode = shot ? "inspected" : !device.drawing ? "asleep" : experiment.isDesynced(seat) ? "desynced" : "live";
    if (glass.dataset.mode !== mode) glass.dataset.mode = mode;
    setText(badge, { inspected: stage, asleep: "Tab asleep", desynced: "Out of sync, unnoticed", live: "" }[mode]);
    setText(facts, describeClient(client, options.game.identity.tickRate).join(" · "));
  }

  return { element, update, dispose: () => guard(() => view?.dispose?.()) };
}
