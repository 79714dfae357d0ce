import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { wasmImports } from "../../devtools/vite/wasm-imports.ts";
import { assemble } from "./assemble.ts";

test("where Vite runs code in Node, as for Vitest, a .wasm file gives its module and its exports", async () => {
  const root = mkdtempSync(join(tmpdir(), "rollroom-vite-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const source = '(module (global (mut i32) (i32.const 7)) (func (export "get") (result i32) (global.get 0)))';
  writeFileSync(join(root, "seven.wasm"), assemble(source));
  writeFileSync(join(root, "main.js"), 'export { default as module, get } from "./seven.wasm";');
  const server = await createServer({ root, plugins: [wasmImports()], server: { middlewareMode: true, ws: false } });
  onTestFinished(() => server.close());
  const { module, get } = await server.ssrLoadModule("/main.js");
  expect([get(), WebAssembly.Module.exports(module).map(({ name }) => name)]).toEqual([
    7,
    ["get", "rollroom.global.0"],
  ]);
});
