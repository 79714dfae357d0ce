import { readFile } from "node:fs/promises";
import { SourceMap, type SourceMapping } from "node:module";
import { parse } from "acorn";
import { fullAncestor } from "acorn-walk";
import { transform } from "esbuild";
import { loaderFor } from "../engines/plugins.ts";
import { hazardsOf, portingWorkOf, timerHazard, underExactMath } from "./scan-rules.ts";

export interface Finding {
  file: string;
  line: number;
  column: number;
  message: string;
}

/** Excuses its own line, or the next one if it stands alone. */
const EXCUSE = /\/[/*]\s*rollroom-allow\b/;

export interface ScanOptions {
  exactMath?: boolean;
  /** Also finds what ties the script to a page. */
  needsBrowser?: boolean;
}

export async function scanFiles(files: string[], options: ScanOptions): Promise<Finding[]> {
  const scans = files.map(async (file) => scanSource(file, await readFile(file, "utf8"), options));
  return (await Promise.all(scans)).flat();
}

/** Finds what can desync in a script's source, including code that no test happens to run. */
export async function scanSource(
  file: string,
  source: string,
  { exactMath, needsBrowser }: ScanOptions = {},
): Promise<Finding[]> {
  const { code, map } = await transform(source, { loader: loaderFor(file), target: "es2022", sourcemap: true });
  const origins = new SourceMap(JSON.parse(map));
  const lines = source.split("\n");
  const isExcused = (index: number) => EXCUSE.test(lines[index]) || lines[index - 1]?.trimStart().search(EXCUSE) === 0;

  const findings: Finding[] = [];
  const sourceType = /^(im|ex)port\b/m.test(code) ? "module" : "script";
  const tree = parse(code, { ecmaVersion: "latest", sourceType, locations: true, allowAwaitOutsideFunction: true });
  fullAncestor(tree, (node, _state, ancestors) => {
    const work = needsBrowser ? portingWorkOf(node, ancestors) : undefined;
    for (const hazard of [...hazardsOf(node), timerHazard(node, ancestors), work]) {
      const message = exactMath ? underExactMath(hazard, ancestors) : hazard;
      if (!message || !node.loc) continue;
      const { line, column } = node.loc.start;
      const { originalLine, originalColumn } = origins.findEntry(line - 1, column) as SourceMapping;
      if (!isExcused(originalLine))
        findings.push({ file, line: originalLine + 1, column: originalColumn + 1, message });
    }
  });
  return findings.sort((a, b) => a.line - b.line || a.column - b.column);
}
