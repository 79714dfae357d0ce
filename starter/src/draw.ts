import { createSmoother, type RenderInfo, type Types } from "rollroom";
import { type game, RADIUS } from "./game.ts";

type State = Types<typeof game>["state"];

const COLORS = ["#ff6b6b", "#4dabf7", "#69db7c", "#da77f2"];
/** The side of the square that is shown, in the game's units. */
const VIEW = 240;

/** Draws one player's view on a canvas. The page has one view, and the lab two. */
export function createView(canvas: HTMLCanvasElement, viewer: { seat: number }) {
  canvas.width = canvas.height = 1200;
  const pen = canvas.getContext("2d") as CanvasRenderingContext2D;
  // Turns a rollback's correction into a short glide. A puck that fell off jumps further than `snap`, and does not glide.
  const smoother = createSmoother({ snap: 25 });

  /** Draws from the state alone, and never changes it. */
  function render(state: State, frame: RenderInfo<State>): void {
    const scale = canvas.width / VIEW;
    pen.setTransform(scale, 0, 0, scale, canvas.width / 2, canvas.height / 2);
    pen.clearRect(-VIEW / 2, -VIEW / 2, VIEW, VIEW);
    disc({ x: 0, y: 0 }, RADIUS.rink, "#22304a");
    write(`${Math.ceil(state.framesLeft / 60)}`, { x: 0, y: 0 }, 60, "#2f4163");
    write("★", state.star, RADIUS.star * 3.5, "#ffd43b");

    smoother.begin(frame);
    state.pucks.forEach((puck, seat) => {
      if (!puck.playing) return;
      const place = smoother.place(seat, frame.previous.pucks[seat], puck);
      if (seat === viewer.seat) disc(place, RADIUS.puck + 1.5, puck.rest === 0 ? "white" : "#778");
      disc(place, RADIUS.puck, COLORS[seat]);
      write(`${puck.score}`, place, 8, "#111827");
    });

    if (state.framesLeft > 0) return;
    const best = Math.max(...state.pucks.map((puck) => (puck.playing ? puck.score : 0)));
    const winners = state.pucks.flatMap((puck, seat) => (puck.playing && puck.score === best ? seat : []));
    const verdict = winners.length === 1 ? `Player ${winners[0] + 1} wins` : "A draw";
    write(verdict, { x: 0, y: -50 }, 16, "white");
  }

  function disc({ x, y }: { x: number; y: number }, radius: number, color: string): void {
    pen.fillStyle = color;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }

  function write(text: string, { x, y }: { x: number; y: number }, size: number, color: string): void {
    Object.assign(pen, { fillStyle: color, font: `bold ${size}px system-ui`, textAlign: "center" });
    pen.fillText(text, x, y + size * 0.35);
  }

  return { render };
}
