import { existsSync, mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { inject, vi } from "vitest";
import { buildDemo } from "./server.ts";

/** The demo's pages. The first test file of a run to ask builds them, and the others wait for it. */
export async function builtDemo(): Promise<string> {
  const pages = join(inject("runFolder"), "demo");
  const isFirst = mkdirSync(`${pages}-claimed`, { recursive: true }) !== undefined;
  if (isFirst) renameSync(await buildDemo(), pages);
  await vi.waitUntil(() => existsSync(pages), { timeout: 90_000 });
  return pages;
}
