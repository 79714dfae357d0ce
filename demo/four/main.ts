import { RollroomError } from "rollroom";
import { button, h } from "../site/dom.ts";
import { problem, waiting } from "../site/notice.ts";
import { rememberSeat, takeSeat } from "../site/seats.ts";
import { createSlot } from "../site/slot.ts";
import { sampleBoard } from "./board.ts";
import { four } from "./rules.ts";
import { table } from "./table.ts";

const show = createSlot(document.querySelector("main") as HTMLElement);
const query = new URLSearchParams(location.search);
const room = query.get("room");

if (room) enter(room, query.has("watch"));
else show(welcome);
window.addEventListener("popstate", () => location.reload());

function welcome(): HTMLElement {
  const pitch = h(
    "div",
    "stack",
    h("h1", {}, "Four in a row"),
    h("p", {}, "Send a friend the link, and move when you have time. You need not be online together."),
    h("p", "muted", "It runs on the same rooms as the brawler. Here a frame waits for a player instead of a clock."),
    button("Start a game", () => enter(), "primary"),
  );
  return h("div", "table", sampleBoard(), pitch);
}

/** Without a room, it makes one. */
async function enter(room?: string, spectate = false): Promise<void> {
  show(() => waiting("Setting up the board"));
  try {
    const client = await takeSeat(four, { room, spectate, create: !room });
    if (!room) history.pushState(null, "", `?room=${client.room}`);
    // For the curious: try `client.state` in the console.
    Object.assign(window, { client });
    client.on("error", (error) => client.status === "closed" && show(() => problem(error)));
    show((signal) => {
      rememberSeat(client, signal);
      return table(client, signal);
    });
  } catch (error) {
    if (!spectate && error instanceof RollroomError && error.code === "room_full") return enter(room, true);
    show(() => problem(error));
  }
}
