// Compares the built package's declarations with the reports in api/, and requires a doc comment on each export.
// With --update it rewrites the reports.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { Extractor, ExtractorConfig, ExtractorLogLevel } from "@microsoft/api-extractor";
import manifest from "../package.json" with { type: "json" };

const update = process.argv.includes("--update");
const SILENT = { default: { logLevel: ExtractorLogLevel.None } };

/** The entry points in which members, and types that are only reachable, need a doc comment too. */
const FULLY_DOCUMENTED = [".", "./ui", "./react", "./vite", "./wasm", "./phaser", "./records/client"];

const reportName = (subpath: string) => manifest.name + subpath.slice(1).replaceAll("/", "-");

function checkEntry(subpath: string, declarations: string): boolean {
  const config = ExtractorConfig.prepare({
    configObjectFullPath: undefined,
    packageJsonFullPath: resolve("package.json"),
    configObject: {
      projectFolder: resolve("."),
      mainEntryPointFilePath: resolve(declarations),
      newlineKind: "lf",
      compiler: {
        overrideTsconfig: {
          files: [declarations],
          compilerOptions: {
            module: "NodeNext",
            strict: true,
            skipLibCheck: true,
            types: ["./worker", "./records"].includes(subpath) ? ["@cloudflare/workers-types"] : [],
          },
        },
      },
      apiReport: {
        enabled: true,
        reportFileName: reportName(subpath),
        reportFolder: resolve("api"),
        reportTempFolder: resolve("test-results/api"),
        // A type that an author can reach is part of the API, whether or not it is exported by name.
        includeForgottenExports: true,
      },
      messages: {
        compilerMessageReporting: { default: { logLevel: ExtractorLogLevel.Error } },
        extractorMessageReporting: SILENT,
        tsdocMessageReporting: SILENT,
      },
    },
  });
  return Extractor.invoke(config, { localBuild: update, printApiReportDiff: !update }).succeeded;
}

for (const [subpath, target] of Object.entries(manifest.exports)) {
  if (typeof target === "string") continue;
  const problems = checkEntry(subpath, target.types)
    ? []
    : [`The API of "${subpath}" is not as reported in api/. If that is meant, run "npm run update:api".`];
  const report = readFileSync(`api/${reportName(subpath)}.api.md`, "utf8");
  for (const [, item] of report.matchAll(/\(undocumented\)\n *(.+)/g)) {
    const needsComment = FULLY_DOCUMENTED.includes(subpath) || item.startsWith("export ");
    if (needsComment) problems.push(`In "${subpath}", this has no doc comment: ${item}`);
  }
  for (const problem of problems) console.error(problem);
  if (problems.length > 0) process.exitCode = 1;
}
