import { defineTurnGame } from "rollroom";
import { common, takeTurn } from "./rules.ts";

/**
 * Nobody plays this version: `migrate` takes its matches over. But rooms before format 3 stored only a log, which must
 * be run once with the rules that wrote it. In these, an empty seat keeps its cards and its turn.
 */
export const eightsVersion1 = defineTurnGame({ ...common, version: 1, step: takeTurn });
