/**
 * The script that stands for a `.wasm` file. Its default export is the compiled module, as in a Worker. If the module
 * needs no imports but files, the script also has an instance's exports by name, as wasm-bindgen's packages expect.
 * `compile` is code that declares `module`.
 */
export function wasmWrapper(bytes: Uint8Array<ArrayBuffer>, compile: string): string {
  const quote = JSON.stringify;
  const module = new WebAssembly.Module(bytes);
  const sources = [...new Set(WebAssembly.Module.imports(module).map((entry) => entry.module))];
  const lines = [compile, "export default module;"];
  // Imports such as "env" name no file: the game's own code has to supply them.
  if (!sources.every((source) => source.startsWith("."))) return lines.join("\n");
  const imports = sources.map((source, index) => `${quote(source)}: import${index}`);
  const names = WebAssembly.Module.exports(module).flatMap(({ name }) => (name === "default" ? [] : name));
  return [
    ...sources.map((source, index) => `import * as import${index} from ${quote(source)};`),
    ...lines,
    // Marked as pure, so that a bundle which uses only the module makes no instance.
    "let instance;",
    `const take = (name) => (instance ??= new WebAssembly.Instance(module, { ${imports.join(", ")} })).exports[name];`,
    ...names.map(
      (name, index) =>
        `const export${index} = /* @__PURE__ */ take(${quote(name)}); export { export${index} as ${quote(name)} };`,
    ),
  ].join("\n");
}

/** Declares `module` on any engine. It goes round the global, whose calls the tools take for the game's own compiling. */
export const compileInline = (bytes: Uint8Array): string =>
  `const bytes = Uint8Array.from(atob("${Buffer.from(bytes).toString("base64")}"), (c) => c.charCodeAt(0));
  const module = new WebAssembly.Module.prototype.constructor(bytes);`;
