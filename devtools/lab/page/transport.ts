import { captionShot } from "../captions.ts";
import type { Lab } from "../lab.ts";
import { h, type Part, setText } from "./dom.ts";

/** A note is news for this long. */
const NOTE_MS = 6000;
const HINT = "Each cell is a frame, and each arc a rollback. Break at one to step through it.";

/** The buttons that move time, and a line that says what is going on. */
export function transport(lab: Lab): Part {
  const play = h("button", { className: "primary", onclick: () => (lab.paused ? lab.resume() : lab.pause()) });
  const back = h("button", { onclick: () => lab.stepBack() }, "Back");
  const step = h("button", { onclick: () => lab.step() }, "Step");
  const catcher = h(
    "button",
    { onclick: () => (lab.armed ? lab.resume() : lab.breakAtRollback()) },
    "Break at a rollback",
  );
  const slow = h("button", { onclick: () => (lab.slow = !lab.slow) }, "Slow motion");
  const caption = h("p", { className: "caption", role: "status" });

  function narrate(): string | undefined {
    const { inspection, experiment } = lab;
    const { now, game } = experiment.simulation;
    if (inspection) {
      return `${inspection.shot + 1} of ${inspection.film.shots.length}. ${captionShot(inspection, game.layout)}`;
    }
    if (lab.armed) return "Waiting for a wrong guess…";
    const news = experiment.notes.filter(({ at }) => now - at < NOTE_MS).slice(-3);
    return news.length > 0 ? news.map(({ text }) => text).join(" ") : undefined;
  }

  return {
    element: h(
      "div",
      { className: "transport" },
      h("div", { className: "row" }, play, back, step, catcher, slow),
      caption,
    ),
    update() {
      const news = narrate();
      setText(play, lab.paused ? "Play" : "Pause");
      setText(caption, news ?? HINT);
      caption.classList.toggle("news", news !== undefined);
      back.disabled = !lab.inspection?.shot;
      catcher.disabled = !lab.experiment.settings.rollback;
      catcher.ariaPressed = String(lab.armed);
      slow.ariaPressed = String(lab.slow);
    },
  };
}
