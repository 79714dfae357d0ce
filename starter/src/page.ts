import { mountLobby } from "rollroom/ui";
import { createControls } from "./controls.ts";
import { createView } from "./draw.ts";
import { game } from "./game.ts";

// Set VITE_SERVER to your Worker's address to build a page for a portal. Those allow no links to other sites, or chat.
const url = import.meta.env.VITE_SERVER;
const place = url ? ({ url, code: "short", invite: "code" } as const) : { chat: true };
const client = await mountLobby(document.body, game, { ...place, texts: { title: "Star Rink" } });

const view = createView(document.querySelector("canvas") as HTMLCanvasElement, client);
client.run({ input: createControls().read, render: view.render });
