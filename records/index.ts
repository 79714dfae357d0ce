export type { RecordsBindings } from "./database.ts";
export { type Ranking, type RankingRules, ranking } from "./ratings.ts";
export { createServerWithRecords, type RecordsConfig } from "./server.ts";
