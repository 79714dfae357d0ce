import { field, h } from "../../site/dom.ts";
import type { BrawlerClient } from "../client.ts";
import { preferences } from "../preferences.ts";
import { entrant, FIGHTER_IDS, FIGHTERS, MAX_NAME_LENGTH } from "../rules/index.ts";
import type { Mode } from "./mode.ts";
import { portrait } from "./widgets.ts";

/** The name and fighter of one local seat. */
export function fighterPicker(client: BrawlerClient, { kind }: Mode, localIndex: number): HTMLElement {
  const seat = client.localSeats[localIndex];
  const player = client.players[seat];
  let { fighter } = entrant({ seat, player });
  const blurb = h("p", "muted", FIGHTERS[fighter].blurb);
  const name = h("input", { type: "text", value: player?.name ?? "", maxLength: MAX_NAME_LENGTH, oninput: send });
  name.placeholder = FIGHTERS[fighter].name;

  function send(): void {
    const chosen = { name: name.value.slice(0, MAX_NAME_LENGTH), fighter };
    client.setPlayer(chosen, localIndex);
    if (kind !== "couch") preferences.player.set(chosen);
    blurb.textContent = FIGHTERS[fighter].blurb;
    name.placeholder = FIGHTERS[fighter].name;
  }

  const choices = FIGHTER_IDS.map((id) => {
    function onchange(): void {
      fighter = id;
      send();
    }
    const radio = h("input", { type: "radio", name: `fighter-${seat}`, checked: id === fighter, onchange });
    return h("label", "choice", radio, portrait(id, seat, 64), FIGHTERS[id].name);
  });
  const title = kind === "couch" ? `Player ${localIndex + 1}` : "Your fighter";
  return h(
    "section",
    { className: "panel stack", "data-seat": seat },
    h("h2", {}, title),
    h("div", { className: "choices", role: "radiogroup", "aria-label": title }, ...choices),
    blurb,
    field("Name", name),
  );
}
