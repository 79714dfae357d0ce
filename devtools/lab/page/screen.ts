import { describeClient } from "../captions.ts";
import type { Experiment } from "../experiment.ts";
import type { Lab } from "../lab.ts";
import type { LabOptions } from "../options.ts";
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
  const glass = h("div", { className: "glass" }, canvas, badge);
  const heading = h("figcaption", {}, h("b", {}, SIDE_NAMES[seat]), facts);
  const element = h("figure", { className: `screen side-${seat}` }, heading, glass);
  const view = options.view(canvas, { seat, now: () => lab.clock });
  let shown: Experiment | undefined;
  let rollbacks = 0;

  function follow(experiment: Experiment): void {
    const { client } = experiment.sides[seat].player;
    shown = experiment;
    rollbacks = client.stats.rollbacks;
    view.reset?.();
    client.on("effect", (effect) => view.effect?.(effect));
    client.on("cancel", (effect) => view.cancel?.(effect));
    client.on("reset", () => view.reset?.());
  }

  function update(): void {
    const { experiment, inspection } = lab;
    const { client, device } = experiment.sides[seat].player;
    const { state, previous, alpha, stats } = client;
    const shot = inspection?.side === seat ? inspection.film.shots[inspection.shot] : undefined;
    if (experiment !== shown) follow(experiment);
    if (shot) view.render(shot.state, { previous: shot.state, alpha: 1, rolledBack: false });
    else if (state !== undefined) view.render(state, { previous, alpha, rolledBack: stats.rollbacks > rollbacks });
    rollbacks = stats.rollbacks;

    const stage = ["Wrong present", "Restored"][inspection?.shot ?? 0] ?? "Replaying";
    const mode = shot ? "inspected" : !device.drawing ? "asleep" : experiment.isDesynced(seat) ? "desynced" : "live";
    if (glass.dataset.mode !== mode) glass.dataset.mode = mode;
    setText(badge, { inspected: stage, asleep: "Tab asleep", desynced: "Out of sync, unnoticed", live: "" }[mode]);
    setText(facts, describeClient(client, options.game.identity.tickRate).join(" · "));
  }

  return { element, update, dispose: () => view.dispose?.() };
}
