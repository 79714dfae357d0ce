import type { Client } from "rollroom";
import { h, setText } from "../site/dom.ts";
import { createLeaderboard } from "./leaderboard.ts";
import { POINTS_PER_PUSH, ROUNDS, type Sumo } from "./rules.ts";
import { CONTROLS, nameOf } from "./words.ts";

const NEWS_MS = 2500;

/** The words over the floor: the round, the leaders, the countdown, and what has just become of this player. */
export function createHud(client: Client<Sumo>) {
  const progress = h("b");
  const leaders = createLeaderboard(client);
  const banner = h("h1", { "aria-live": "polite" });
  const hint = h("p", { className: "hint", role: "status" });
  const element = h("div", "hud", h("div", "standings", progress, leaders.element), banner, hint);
  let adviseUntil = 0;
  let news = { text: "", until: 0 };

  client.on("effect", (effect) => {
    if (effect.type !== "fell") return;
    const { seat, by } = effect.data;
    const tell = (text: string) => (news = { text, until: performance.now() + NEWS_MS });
    if (seat === client.seat) tell(by === null ? "You fell off" : `${nameOf(client, by)} pushed you off`);
    else if (by === client.seat) tell(`You pushed ${nameOf(client, seat)} off: +${POINTS_PER_PUSH}`);
  });

  function update({ round, countdown, cheer, wrestlers, scores, grace }: Sumo["state"]): void {
    const isOver = client.getSnapshot().end !== undefined;
    element.classList.toggle("over", isOver);
    leaders.update(scores, isOver);
    const standing = wrestlers.filter(({ fallen }) => fallen === 0);
    const winner = `${nameOf(client, standing[0].id)} won the round!`;
    const isOut = cheer === 0 && wrestlers[client.seat]?.fallen > 0;
    const waiting = round < ROUNDS ? "You are out until the next round." : "You are out.";
    const isNew = grace[client.seat] > 0;
    if (isNew) adviseUntil = performance.now() + NEWS_MS;
    const needsAdvice = client.seat >= 0 && (countdown > 0 || performance.now() < adviseUntil);
    const status = isNew && countdown === 0 ? "You are the gold one, and safe for a moment." : "Stay on the floor!";
    const advice = isOut ? waiting : needsAdvice ? `${status} ${CONTROLS}` : "";
    setText(progress, isOver ? "Final scores" : `Round ${round}/${ROUNDS} · ${standing.length} left`);
    setText(banner, countdown > 0 ? `${Math.ceil(countdown / 60)}` : cheer > 0 && !isOver ? winner : "");
    banner.classList.toggle("cheer", cheer > 0);
    setText(hint, performance.now() < news.until ? news.text : advice);
  }

  return { element, update };
}
