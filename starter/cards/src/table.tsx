import { useState } from "react";
import type { Client, Types } from "rollroom";
import { useSnapshot } from "rollroom/react";
import type { game } from "./game.ts";

export function Table({ client }: { client: Client<Types<typeof game>> }) {
  const { state, seats = [], turn } = useSnapshot(client) ?? {};
  const [problem, setProblem] = useState("");
  if (!state) return null;

  const isMyTurn = turn?.active.includes(client.seat) && !turn.moved.includes(client.seat);
  const play = (card: number) =>
    client.play(card).then(
      () => setProblem(""),
      (error) => setProblem(error.message),
    );

  return (
    <>
      <h1>{isMyTurn ? "Play a card" : turn ? "Waiting for the others" : "Game over"}</h1>
      <p>The highest card takes the trick.</p>
      <section aria-label="The last trick">
        {seats.map(({ seat, player, bot, local }) => (
          <figure key={seat}>
            <span className={state.lastTrick[seat] ? "card" : "card empty"}>{state.lastTrick[seat] || "?"}</span>
            <figcaption>
              {local ? "You" : player?.name || `${bot ? "Bot" : "Player"} ${seat + 1}`}: {state.tricks[seat]}
            </figcaption>
          </figure>
        ))}
      </section>
      <section aria-label="Your hand">
        {state.hand.map((card) => (
          <button key={card} type="button" className="card" disabled={!isMyTurn} onClick={() => play(card)}>
            {card}
          </button>
        ))}
      </section>
      <p role="alert">{problem}</p>
    </>
  );
}
