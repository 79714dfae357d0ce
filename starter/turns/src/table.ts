// What the player sees. There is no loop: it draws the client's snapshot whenever that changes.
import type { Client, Types } from "rollroom";
import { ignoreDoubleTaps } from "rollroom/ui";
import { BANK_MS, type game, SIZE } from "./game.ts";

const find = (selector: string) => document.querySelector(selector) as HTMLElement;

export function showTable(client: Client<Types<typeof game>>): void {
  const [board, status, resign] = ["#board", "#status", "#resign"].map(find);
  const players = [0, 1].map((seat) => find(`.player[data-seat="${seat}"]`));
  const points = Array.from({ length: SIZE * SIZE }, (_, point) => {
    const button = board.appendChild(document.createElement("button"));
    button.onclick = () => client.play(point).catch((error) => (status.textContent = error.message));
    return button;
  });
  board.style.setProperty("--size", `${SIZE}`);
  ignoreDoubleTaps(board);
  // The match may end while the question is open, and `command` throws when none is running.
  resign.onclick = () => confirm("Resign this game?") && client.status === "playing" && client.command("resign");

  function draw(): void {
    const { state, turn, seats, pendingMove } = client.getSnapshot();
    const nameOf = (seat: number) => {
      const { local, player, bot } = seats.find((one) => one.seat === seat) ?? {};
      return local ? "You" : player?.name || `${bot ? "Bot" : "Player"} ${seat + 1}`;
    };
    const isMyTurn = turn?.active.includes(client.seat);
    for (const [point, button] of points.entries()) {
      // A move shows at once, paler until the server has stored it.
      const seat = state?.board[point] ?? (point === pendingMove ? client.seat : null);
      if (seat === null) delete button.dataset.seat;
      else button.dataset.seat = `${seat}`;
      button.classList.toggle("unsent", point === pendingMove);
      button.classList.toggle("marked", state?.marked.includes(point) ?? false);
      button.disabled = !isMyTurn || seat !== null || pendingMove !== undefined;
      const place = `Row ${Math.floor(point / SIZE) + 1}, column ${(point % SIZE) + 1}`;
      button.ariaLabel = seat === null ? place : `${place}: ${nameOf(seat)}`;
    }
    for (const [seat, player] of players.entries()) {
      player.classList.toggle("active", turn?.active.includes(seat) ?? false);
      player.children[0].textContent = nameOf(seat);
    }
    status.textContent = isMyTurn ? "Your move" : turn ? `${nameOf(turn.active[0])} is thinking` : "";
    resign.hidden = !turn || client.seat < 0;
    drawClocks();
  }

  /** The state has each player's time as of the last step, so the running clock is read from the turn's deadline. */
  function drawClocks(): void {
    const { state, turn } = client.getSnapshot();
    for (const [seat, player] of players.entries()) {
      const deadline = turn?.active.includes(seat) && turn.deadline;
      const leftMs = deadline ? deadline - performance.now() : (state?.bankMs[seat] ?? BANK_MS);
      const seconds = Math.max(0, Math.ceil(leftMs / 1000));
      player.children[1].textContent = `${Math.floor(seconds / 60)}:${`${seconds % 60}`.padStart(2, "0")}`;
    }
  }

  client.subscribe(draw);
  setInterval(drawClocks, 100);
  draw();
}
