import { createRoot } from "react-dom/client";
import { mountLobby } from "rollroom/ui";
import { game } from "./game.ts";
import { Table } from "./table.tsx";

// Set VITE_SERVER to your Worker's address to build a page for a portal. Those allow no links to other sites, or chat.
const url = import.meta.env.VITE_SERVER;
const place = url ? ({ url, code: "short", invite: "code" } as const) : { chat: true };
const client = await mountLobby(document.body, game, { ...place, texts: { title: "Tricks" } });

createRoot(document.querySelector("main") as HTMLElement).render(<Table client={client} />);
