import { spawnSync } from "node:child_process";
import { basename, join } from "node:path";
import { withScratchFolder } from "../engines/scratch.ts";
import { defineCommand } from "./command.ts";
import { compileModule } from "./load-module.ts";

export const test = defineCommand({
  summary: "Run node:test files, which may import TypeScript and WebAssembly as the page does",
  operands: ["TEST_FILE..."],
  flags: {},
  run: ({ operands, flags }) =>
    withScratchFolder(async (folder) => {
      const outfiles = operands.map((file, index) => join(folder, `${index}-${basename(file)}.mjs`));
      for (const [index, file] of operands.entries()) await compileModule(file, outfiles[index]);
      const options = ["--enable-source-maps", "--test", "--test-reporter=spec"];
      const report = "json" in flags ? process.stderr : process.stdout;
      const { status } = spawnSync(process.execPath, [...options, ...outfiles], {
        stdio: ["ignore", report, "inherit"],
      });
      const ok = status === 0;
      return { ok, data: { files: operands }, text: ok ? "The tests passed." : "The tests failed." };
    }),
});
