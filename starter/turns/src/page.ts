import { mountLobby } from "rollroom/ui";
import { game } from "./game.ts";
import { showTable } from "./table.ts";

// Set VITE_SERVER to your Worker's address to build a page for a portal. Those allow no links to other sites, or chat.
const url = import.meta.env.VITE_SERVER;
const place = url ? ({ url, code: "short", invite: "code" } as const) : { chat: true };
const intro = "Take turns to place a stone. Five in a line wins, and running out of time loses.";

showTable(await mountLobby(document.body, game, { ...place, intro, texts: { title: "Five in a Row" } }));
