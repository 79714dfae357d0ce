import { expectTypeOf } from "vitest";
import { button, connect, defineGame, hybrid, int, json } from "../../client-sdk/index.ts";
import { simulate } from "../../devtools/index.ts";

const game = defineGame({
  name: "typed",
  version: 1,
  seats: { min: 2, max: 2 },
  input: { move: int(-1, 1), charge: button() },
  player: json<{ name: string; character: number }>(),
  init: () => ({ airborne: [false, false] }),
  step() {},
});

connect(game, { predictor: hybrid() });
simulate(game, { frames: 1, players: [{ predictor: hybrid() }] });

connect(game, {
  predictor: hybrid({
    identity: ({ name, character }) => `${name}/${character}`,
    forbid: { charge: "release" },
    features(state, seat) {
      expectTypeOf(state).toEqualTypeOf<{ airborne: boolean[] }>();
      return [state.airborne[seat]];
    },
  }),
});

// Made ahead of the call, to be exported later.
const kept = hybrid({ forbid: { charge: "both" } });
connect(game, { predictor: kept });
connect(game, { predictor: hybrid({ models: kept.export() }) });
const annotated = hybrid({ features: (state: { airborne: boolean[] }) => state.airborne });
connect(game, { predictor: annotated });

// @ts-expect-error: the game has no such field
connect(game, { predictor: hybrid({ forbid: { chrage: "release" } }) });
// @ts-expect-error: the state has no such property
connect(game, { predictor: hybrid({ features: (state) => [state.grounded] }) });

connect(game, { predictor: { forSeat: () => ({ guess: (_frame, before) => ({ ...before(1), move: 0 }) }) } });
// @ts-expect-error: move is a number
connect(game, { predictor: { forSeat: () => ({ guess: () => ({ move: "left" }) }) } });
