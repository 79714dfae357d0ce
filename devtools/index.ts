export { randomInputs } from "./random-input.ts";
export { type SyncTestOptions, type SyncTestReport, syncTest } from "./sync-test/sync-test.ts";
