import { mkdtempSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { inject } from "vitest";

/** Imports the block of a guide whose first line is `// name.ts`. */
export function importSample(guide: string, name: string) {
  const page = readFileSync(`docs/guides/${guide}.md`, "utf8");
  const [, code] = page.match(new RegExp(`\`\`\`ts\n// ${name}\\.ts\n([^]*?)\`\`\``));
  const folder = mkdtempSync(join(inject("runFolder"), name));
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  writeFileSync(join(folder, "game.ts"), code);
  return import(join(folder, "game.ts"));
}
