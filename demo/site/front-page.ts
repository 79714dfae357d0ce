import { h } from "./dom.ts";
import { GAMES } from "./games.ts";

const EXAMPLE = `const race = defineGame({
  name: "race",
  version: 1,
  seats: { min: 2, max: 4 },
  input: { run: button() },
  init: (ctx) => ({ places: ctx.seats.map(() => 0) }),
  step(state, inputs) {
    inputs.forEach(({ run }, seat) => {
      if (run) state.places[seat]++;
    });
  },
});
const client = await mountLobby(document.body, race);`;

/** A card for each game. The card of the front page's own game leads to `playHere`. */
export function gameCards(playHere: string): HTMLElement {
  const cards = GAMES.map(({ path, name, shows, blurb, cover }) =>
    h(
      "a",
      { className: "game", href: path === "/" ? playHere : path },
      h("img", { src: cover.href, alt: "", width: 320, height: 160 }),
      h("h3", {}, name, h("small", {}, shows)),
      h("p", "muted", blurb),
    ),
  );
  return h("section", {}, h("h2", {}, "The games"), h("div", "games", ...cards));
}

/** The way from playing to the manual. */
export function forAuthors(): HTMLElement {
  const pitch = h(
    "div",
    "stack",
    h("p", {}, "You write how a match begins, and what one step of it does."),
    h("p", "muted", "Rollroom adds the rooms, the lobby, rollback, reconnection, spectators and replays."),
    h("a", { className: "button primary", href: "/manual/" }, "Read the manual"),
  );
  const example = h("pre", { tabIndex: 0 }, h("code", {}, EXAMPLE));
  return h("section", {}, h("h2", {}, "Make your own"), h("div", "authors", pitch, example));
}
