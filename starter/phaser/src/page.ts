import Phaser from "phaser";
import { bindControls, keyboard, touch } from "rollroom";
import { mountLobby } from "rollroom/ui";
import { game } from "./game.ts";
import { HEIGHT, WIDTH } from "./level.ts";
import { Play } from "./scene.ts";

// Set VITE_SERVER to your Worker's address to build a page for a portal. Those allow no links to other sites, or chat.
const url = import.meta.env.VITE_SERVER;
const place = url ? ({ url, code: "short", invite: "code" } as const) : {};
const client = await mountLobby(document.body, game, { ...place, texts: { title: "Gem Hop" } });

const controls = bindControls(
  game,
  keyboard({ run: { minus: ["ArrowLeft", "KeyA"], plus: ["ArrowRight", "KeyD"] }, jump: ["Space", "ArrowUp", "KeyW"] }),
  touch({ run: { minus: "left", plus: "right" }, jump: "Jump" }),
);
const scene = new Play(client);

// Before Phaser starts its own loop, so that on each frame the sprites are moved first and drawn second.
client.run({ input: controls.read, render: (state, frame) => scene.show(state, frame) });

new Phaser.Game({
  parent: document.querySelector("main"),
  scale: { width: WIDTH, height: HEIGHT, mode: Phaser.Scale.FIT, autoCenter: Phaser.Scale.CENTER_BOTH },
  scene,
});
