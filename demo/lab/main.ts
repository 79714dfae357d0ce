import { mountLab } from "rollroom/devtools";
import { soloControls } from "../brawler/controls.ts";
import { createView } from "../brawler/view/index.ts";
import { subject } from "./subject.ts";

await mountLab(document.querySelector("#lab"), {
  ...subject,
  view: (canvas, { seat, now }) => createView(canvas, { you: seat, now, muted: true }),
  controls: soloControls,
});
