import { createRoot } from "react-dom/client";
import { showErrors } from "rollroom/devtools";
import { mountLobby } from "rollroom/ui";
import { game } from "./game.ts";
import { Table } from "./table.tsx";

// Set VITE_SERVER to your Worker's address to build a page for another site, such as itch.io.
const url = import.meta.env.VITE_SERVER;
const client = await mountLobby(document.body, game, { url, linkBase: url, chat: true, texts: { title: "Tricks" } });
if (import.meta.env.DEV) showErrors(game, client, { url });

createRoot(document.querySelector("main") as HTMLElement).render(<Table client={client} />);
