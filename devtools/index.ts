export { showErrors } from "./errors/show-errors.ts";
export { mountLab } from "./lab/mount-lab.ts";
export type { LabOptions, LabSubject, LabView } from "./lab/options.ts";
export { randomInputs } from "./random-input.ts";
export type { Departure, Fault } from "./simulator/faults.ts";
export { type SimulateOptions, type SimulationReport, simulate } from "./simulator/simulate.ts";
export { type SoakOptions, type SoakReport, soak } from "./soak/soak.ts";
export { type SyncTestOptions, type SyncTestReport, syncTest } from "./sync-test/sync-test.ts";
export { type TestTable, type TestTableOptions, testTable } from "./test-table.ts";
