import { mountLobby } from "rollroom/ui";
import { intro, rememberTable } from "./intro.ts";
import { eights, TARGETS } from "./rules.ts";
import { table } from "./table.ts";

const main = document.querySelector("main") as HTMLElement;

const client = await mountLobby(main, eights, {
  intro: intro(),
  scores: (_result, { state }) => state?.scores,
  chat: true,
  listed: true,
  quickMatch: { botsAfter: 5000 },
  optionChoices: {
    target: {
      label: "Play to",
      values: TARGETS,
      format: (target) => (target === 1 ? "One round" : `${target} points`),
    },
  },
  texts: { title: "Crazy Eights", create: "Open a table", openRooms: "Open tables", noRooms: "No open tables yet" },
});
main.prepend(table(client));
rememberTable(client);
// For the curious: `client.state` in the console is all that this page has been told.
Object.assign(window, { client });
