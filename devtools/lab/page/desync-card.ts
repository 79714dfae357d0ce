import type { Lab } from "../lab.ts";
import { h, type Part } from "./dom.ts";

/** The last desync that was caught, with its report. It stays until it is dismissed, whatever the match goes on to. */
export function desyncCard(lab: Lab): Part {
  const element = h("section", { className: "card desync", hidden: true, role: "alert" });
  const download = h("a", { download: "desync.rollroom" }, "Download the report");
  const dismiss = h("button", { onclick: () => (lab.desync = undefined) }, "Dismiss");
  let shown: Lab["desync"];

  function update(): void {
    if (lab.desync === shown) return;
    shown = lab.desync;
    element.hidden = !shown;
    URL.revokeObjectURL(download.href);
    if (!shown) return;
    download.href = URL.createObjectURL(new Blob([shown.report]));
    element.replaceChildren(
      h("b", {}, `The games came apart on frame ${shown.frame}. In A's game, compared with B's:`),
      h("pre", {}, shown.fields.join("\n")),
      h("div", { className: "row" }, download, h("code", {}, "npx rollroom desync GAME_FILE desync.rollroom"), dismiss),
    );
  }

  return { element, update };
}
