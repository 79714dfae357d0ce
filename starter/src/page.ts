import { showErrors } from "rollroom/devtools";
import { mountLobby } from "rollroom/ui";
import { createControls } from "./controls.ts";
import { createView } from "./draw.ts";
import { game } from "./game.ts";

// Set VITE_SERVER to your Worker's address to build a page for another site, such as itch.io.
const url = import.meta.env.VITE_SERVER;
const client = await mountLobby(document.body, game, { url, linkBase: url, chat: true, texts: { title: "Star Rink" } });
if (import.meta.env.DEV) showErrors(game, client, { url });

const view = createView(document.querySelector("canvas") as HTMLCanvasElement, client);
client.run({ input: createControls().read, render: view.render });
