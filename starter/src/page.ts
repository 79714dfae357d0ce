import { bindControls, connect, keyboard, RollroomError, touch } from "rollroom";
import { draw } from "./draw.ts";
import { game } from "./game.ts";

const status = document.querySelector("#status") as HTMLElement;
const link = document.querySelector("#link") as HTMLInputElement;
const again = document.querySelector("#again") as HTMLButtonElement;

const controls = bindControls(
  game,
  keyboard({
    x: { minus: ["ArrowLeft", "KeyA"], plus: ["ArrowRight", "KeyD"] },
    y: { minus: ["ArrowUp", "KeyW"], plus: ["ArrowDown", "KeyS"] },
    dash: "Space",
  }),
  touch({ x: { minus: "left", plus: "right" }, y: { minus: "up", plus: "down" }, dash: "Dash" }),
);

/** The address names the room, and the tab keeps the seat's token, so a reload returns to the same seat. */
async function takeSeat() {
  const room = new URLSearchParams(location.search).get("room") || undefined;
  const token = sessionStorage.getItem(`seat:${room}`) ?? undefined;
  const client = await connect(game, { room, token }).catch((error) => {
    const lapsed = error instanceof RollroomError && ["seat_expired", "bad_token"].includes(error.code);
    if (lapsed) return connect(game, { room });
    throw error;
  });
  sessionStorage.setItem(`seat:${client.room}`, client.token);
  history.replaceState(null, "", `?${new URLSearchParams({ room: client.room })}`);
  return client;
}

async function play() {
  const client = await takeSeat();
  link.value = location.href;
  link.onclick = () => {
    link.select();
    navigator.clipboard?.writeText(link.value).catch(() => {});
  };
  // While the link has the focus, keys are typing and not input.
  link.onpointerleave = () => link.blur();
  again.onclick = () => client.rematch();

  function showStatus() {
    const { seats, error } = client.getSnapshot();
    const ready = seats.filter((seat) => seat.ready && seat.online).length;
    const resting = client.status === "ended" || client.status === "lobby";
    const detail = resting ? `${ready} of ${seats.length} ready` : `${seats.length} in the room`;
    status.textContent = error?.message ?? `Player ${client.seat + 1} · ${client.status} · ${detail}`;
    again.hidden = !resting || seats.some((seat) => seat.local && seat.ready);
  }
  client.subscribe(showStatus);
  showStatus();

  client.run({ input: controls.read, render: (state, frame) => draw(state, frame, client.seat) });
}

play().catch((error) => {
  status.textContent = error.message;
});
