import { mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { inject } from "vitest";

/** The block of a guide whose first line is `// name.ts`. */
export function readSample(guide: string, name: string): string {
  const page = readFileSync(`docs/guides/${guide}.md`, "utf8");
  const [, code] = page.match(new RegExp(`\`\`\`ts\n// ${name}\\.ts\n([^]*?)\`\`\``));
  return code;
}

/** Writes it to a folder of its own, and returns the file. */
export function writeSample(guide: string, name: string) {
  const code = readSample(guide, name);
  const folder = mkdtempSync(join(inject("runFolder"), name));
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "game.ts"), code);
  return join(folder, "game.ts");
}

export const importSample = (guide: string, name: string) => import(writeSample(guide, name));
