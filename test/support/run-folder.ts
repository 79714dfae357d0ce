import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";

/** Vitest's global setup: a temporary folder that all the files of one run share. */
export default function setup(project: TestProject) {
  const folder = mkdtempSync(join(tmpdir(), "rollroom-run-"));
  project.provide("runFolder", folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
