import { expect, test } from "vitest";
import { SimulatedPlayer } from "../../devtools/simulator/player.ts";
import { digitsGame, tallyGame, tallyStep } from "../support/games.ts";
import { clientsOf, heard, NEAR, startMatch } from "../support/netcode.ts";

const digits = digitsGame();
const KINDS = {
  ticks: {
    game: tallyGame(),
    changed: tallyGame({
      step(state, inputs, ctx) {
        tallyStep(state, inputs, ctx);
        state.x[0]++;
      },
    }),
    short: { endAt: 100 },
  },
  turns: {
    game: digits,
    changed: digitsGame({
      step(state, moves, ctx) {
        digits.rules.step(state, moves, ctx);
        state.turns.at(-1).roll++;
      },
    }),
    short: { turns: 4 },
  },
};

const CASES = ["ticks", "turns"].flatMap((kind) =>
  ["young", "old", "ended"].flatMap((match) =>
    [false, true].flatMap((spectate) => [false, true].map((referee) => ({ kind, match, spectate, referee }))),
  ),
);

// A client runs a young match from frame 0, and is sent a snapshot of an old one.
test.each(CASES)(
  "$kind, $match match, spectator: $spectate, referee: $referee: changed rules end in one error that names them",
  ({ kind, match, spectate, referee }) => {
    const { game, changed, short } = KINDS[kind];
    const player = { ...NEAR, move: () => 1 };
    const players = [{ ...player, options: match === "ended" ? short : {} }, player];
    const simulation = startMatch(players, { game, room: { referee } });
    simulation.run(match !== "old" ? 3000 : kind === "ticks" ? 32_000 : 12_000);
    const [first] = clientsOf(simulation);
    expect(first.status).toBe(match === "ended" ? "ended" : "playing");
    if (!spectate) first.close();

    const conditions = { ...player, spectate, token: spectate ? undefined : first.token };
    const { client } = new SimulatedPlayer(changed, conditions, simulation.stage);
    const [errors, resets] = [heard(client, "error"), heard(client, "reset")];
    simulation.runUntil(() => client.status === "closed", 15_000);
    expect(errors.map(({ code }) => code)).toEqual(["desync"]);
    expect(errors[0].message).toContain("rules probably changed without a new `version`");
    expect(resets.length).toBeLessThanOrEqual(6);
  },
);
