import { RollroomError, requireOneOf } from "../../core/errors.ts";
import type { Predictor, SeatPredictor } from "../predictor.ts";
import { controlsOf, type Edges } from "./controls.ts";
import type { FalseEdgeCost } from "./forecaster.ts";
import { Model } from "./model.ts";
import { MAX_MODELS, readModels, writeModels } from "./model-file.ts";
import type { Feature } from "./scenes.ts";
import { HybridSeat } from "./seat.ts";

/** What `hybrid` may learn from, and the models that it starts with. */
export interface HybridOptions<Input = unknown, State = unknown, Player = unknown> {
  /** Whose model a seat uses: name the person and their character. By default, all of the player's data. */
  identity?(player: Player): string;
  /** What this seat's player may be reacting to, as up to 16 categories. It must not change the state. */
  features?(state: State, seat: number): readonly Feature[];
  /** Edges that are never guessed, by input field. */
  forbid?: { [Name in keyof NoInfer<Input>]?: Edges };
  /** What a guessed edge that never happens costs, where a missed one costs 1. Higher is more cautious. */
  falseEdgeCost?: Partial<FalseEdgeCost>;
  /** What `export()` returned earlier, or its buffer. `null` is no models. */
  models?: Uint8Array | ArrayBuffer | null;
}

/** A predictor that learns each remote player's habits. Give it to `connect` as `predictor`. */
export interface Hybrid<Input = unknown, State = unknown, Player = unknown> extends Predictor<Input, State, Player> {
  /** All that has been learnt, for the `models` option. */
  export(): Uint8Array<ArrayBuffer>;
}

const FALSE_EDGE_COST = { press: 2, release: 1.2 };

/** A predictor that learns each player's habits, and uses them only while that beats repeating the last input. */
export function hybrid<Input = unknown, State = unknown, Player = unknown>(
  options: HybridOptions<Input, State, Player> = {},
): Hybrid<Input, State, Player> {
  const { identity = JSON.stringify, features } = options;
  for (const [name, given] of Object.entries({ identity, features })) {
    if (given !== undefined && typeof given !== "function") throw badOption(name, "a function", given);
  }
  const forbid = readForbid(options.forbid ?? {});
  const cost = readCost(options.falseEdgeCost ?? {});
  /** The one used longest ago comes first. */
  const models = options.models == null ? new Map<string, Model>() : readModels(options.models);

  function modelFor(key: string): Model {
    if (typeof key !== "string") throw badOption("identity", "a function that returns a string", key);
    const model = models.get(key) ?? new Model();
    models.delete(key);
    models.set(key, model);
    if (models.size > MAX_MODELS) models.delete([...models.keys()][0]);
    return model;
  }

  return {
    forSeat({ seat, player, fields }) {
      const controls = controlsOf(fields, forbid);
      const model = modelFor(player === undefined ? `seat ${seat}` : identity(player));
      const seen = features && ((state: State) => features(state, seat));
      return new HybridSeat(controls, model, cost, seen) as SeatPredictor<unknown> as SeatPredictor<Input, State>;
    },
    export: () => writeModels(models),
  };
}

function readForbid(forbid: object): Map<string, Edges> {
  if (typeof forbid !== "object") throw badOption("forbid", 'an object such as { charge: "release" }', forbid);
  const entries = Object.entries(forbid).filter(([, edges]) => edges !== undefined);
  for (const [name, edges] of entries) {
    requireOneOf("bad_option", `hybrid's forbid.${name}`, edges, ["press", "release", "both"]);
  }
  return new Map(entries);
}

function readCost(given: Partial<FalseEdgeCost>): FalseEdgeCost {
  if (typeof given !== "object") throw badOption("falseEdgeCost", "an object such as { press: 4 }", given);
  const { press = FALSE_EDGE_COST.press, release = FALSE_EDGE_COST.release } = given;
  for (const [edge, cost] of Object.entries({ press, release })) {
    if (!(Number.isFinite(cost) && cost >= 1)) throw badOption(`falseEdgeCost.${edge}`, "a number from 1 up", cost);
  }
  return { press, release };
}

function badOption(name: string, expected: string, given: unknown): RollroomError {
  return new RollroomError("bad_option", `hybrid's ${name} must be ${expected}, not ${String(given)}.`);
}
