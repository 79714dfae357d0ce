// Type-checks every `ts` block in the README and docs/ against the built package. Give pages to check only those.
// With --whole it prints the blocks that need nothing from their context, as JSON, for the check that runs them.
// test/docs/README.md says where a block finds the names that it does not declare.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { parseArgs } from "node:util";
import ts from "typescript";

interface Sample {
  page: string;
  /** The page's line on which the code starts, from 1. */
  line: number;
  code: string;
  /** Where the compiler is told that it is: in a folder of its page's, so that it can import the page's other blocks. */
  file: string;
}

const CONTEXT = resolve("test/docs").replaceAll("\\", "/");
const ENTRY_POINTS = {
  browser: ["rollroom", "rollroom/devtools", "rollroom/ui"],
  worker: ["rollroom/worker", "rollroom"],
};
const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2022,
  module: ts.ModuleKind.Preserve,
  moduleDetection: ts.ModuleDetectionKind.Force,
  strict: true,
  jsx: ts.JsxEmit.ReactJSX,
  allowImportingTsExtensions: true,
  skipLibCheck: true,
  noEmit: true,
};
const GLOBALS = {
  browser: { lib: ["lib.es2023.d.ts", "lib.dom.d.ts"], types: ["node"] },
  worker: { lib: ["lib.es2023.d.ts"], types: ["@cloudflare/workers-types"] },
};

function samplesIn(page: string): Sample[] {
  const text = readFileSync(page, "utf8");
  return Array.from(text.matchAll(/^[ >]*```(tsx?|typescript)\b.*\n([\s\S]*?)^[ >]*```/gm), (match) => {
    const line = text.slice(0, match.index).split("\n").length + 1;
    const name = match[2].match(/^\/\/ ([\w-]+\.tsx?)\n/)?.[1] ?? `${line}.${match[1] === "tsx" ? "tsx" : "ts"}`;
    return { page, line, code: match[2], file: `${CONTEXT}/${basename(page)}/${name}` };
  });
}

const platformOf = ({ code }: Sample) => (/rollroom\/worker|createServer/.test(code) ? "worker" : "browser");

function compile(platform: keyof typeof GLOBALS, sources: Map<string, string>): ts.Program {
  // What a page's folder lacks, a relative import finds in the context.
  const rootDirs = [CONTEXT, ...new Set(Array.from(sources.keys(), (file) => dirname(file)))];
  const options = { ...OPTIONS, ...GLOBALS[platform], rootDirs };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => sources.get(file) ?? ts.sys.readFile(file);
  host.fileExists = (file) => sources.has(file) || ts.sys.fileExists(file);
  host.directoryExists = (folder) => folder.startsWith(CONTEXT) || ts.sys.directoryExists(folder);
  return ts.createProgram([...sources.keys()], options, host);
}

/** The modules from which a sample may take names, the first that has a name winning. */
function providersOf(sample: Sample, samples: Sample[]): string[] {
  const earlier = samples.filter(({ page, line }) => page === sample.page && line < sample.line).reverse();
  const own = `${CONTEXT}/${basename(sample.page, ".md").toLowerCase()}.ts`;
  const files = [...(existsSync(own) ? [own] : []), ...earlier.map(({ file }) => file), `${CONTEXT}/common.ts`];
  return [...files, ...ENTRY_POINTS[platformOf(sample)]];
}

/** Each sample with the imports that it leaves out, and with its own names exported. Both follow its last line. */
function complete(samples: Sample[]): Map<string, string> {
  const imports = (sample: Sample) => providersOf(sample, samples).map((from) => `import "${from}";`);
  const drafts = new Map(samples.map((sample) => [sample.file, [sample.code, ...imports(sample)].join("\n")]));
  if (drafts.size < samples.length) throw new Error("Two blocks of one page start with the same file name.");
  const program = compile("browser", drafts);
  const checker = program.getTypeChecker();
  const { Variable, Function: Func, Type, Alias, ModuleMember } = ts.SymbolFlags;

  function namesIn(file: ts.SourceFile): string[] {
    const inScope = checker.getSymbolsInScope(file.endOfFileToken, Variable | Func | Type | Alias | ModuleMember);
    const own = inScope.filter(({ declarations }) => declarations?.some((node) => node.getSourceFile() === file));
    return own.map(({ name }) => name).filter((name) => name !== "default");
  }
  const exportsOf = (module: ts.Symbol) => checker.getExportsOfModule(module).map(({ name }) => name);

  return new Map(
    samples.map((sample) => {
      const file = program.getSourceFile(sample.file) as ts.SourceFile;
      const exported = exportsOf(checker.getSymbolAtLocation(file) as ts.Symbol);
      const known = new Set([...namesIn(file), "default"]);
      const lines = [sample.code, `export { ${namesIn(file).filter((name) => !exported.includes(name))} };`];
      for (const node of file.statements.slice(-imports(sample).length) as ts.ImportDeclaration[]) {
        const module = checker.getSymbolAtLocation(node.moduleSpecifier);
        if (!module) throw new Error(`${node.moduleSpecifier.getText(file)} was not found. Run "npm run build" first.`);
        const source = module.valueDeclaration as ts.SourceFile;
        const offered = drafts.has(source.fileName) ? namesIn(source) : exportsOf(module);
        const taken = offered.filter((name) => !known.has(name) && known.add(name));
        lines.push(`import { ${taken} } from ${node.moduleSpecifier.getText(file)};`);
      }
      return [sample.file, lines.join("\n")];
    }),
  );
}

function problemsIn(samples: Sample[]): string[] {
  const sources = complete(samples);
  const programs = { browser: compile("browser", sources), worker: compile("worker", sources) };
  const check = (program: ts.Program, file: ts.SourceFile | undefined, shown: string, firstLine: number) =>
    [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)].map(
      ({ start, messageText }) => {
        const { line } = (file as ts.SourceFile).getLineAndCharacterOfPosition(start ?? 0);
        return `${shown}:${firstLine + line}: ${ts.flattenDiagnosticMessageText(messageText, "\n")}`;
      },
    );
  // A broken context would make its names `any`, and let every typo through.
  const context = programs.browser
    .getSourceFiles()
    .filter(({ fileName }) => fileName.startsWith(CONTEXT) && !sources.has(fileName));
  return [
    ...context.flatMap((file) => check(programs.browser, file, `test/docs/${basename(file.fileName)}`, 1)),
    ...samples.flatMap((sample) => {
      const program = programs[platformOf(sample)];
      return check(program, program.getSourceFile(sample.file), sample.page, sample.line);
    }),
  ];
}

/** Those that import something, and compile just as they are written. */
function wholeSamples(samples: Sample[]) {
  const sources = new Map(samples.map(({ file, code }) => [file, code]));
  const programs = { browser: compile("browser", sources), worker: compile("worker", sources) };
  return samples.flatMap((sample) => {
    const platform = platformOf(sample);
    const problems = programs[platform].getSemanticDiagnostics(programs[platform].getSourceFile(sample.file));
    return problems.length === 0 && / from "/.test(sample.code) ? { ...sample, platform } : [];
  });
}

const { values: flags, positionals: named } = parseArgs({
  options: { whole: { type: "boolean" } },
  allowPositionals: true,
});
const all = ["README.md", ...readdirSync("docs", { recursive: true }).map((file) => `docs/${file}`)];
const pages = named.length > 0 ? named : all.filter((page) => page.endsWith(".md") && existsSync(page));
const samples = pages.flatMap(samplesIn);
if (flags.whole) console.log(JSON.stringify(wholeSamples(samples)));
else {
  const problems = problemsIn(samples);
  console.log([...problems, `${samples.length} samples, ${problems.length} problems`].join("\n"));
  process.exitCode = problems.length > 0 ? 1 : 0;
}
