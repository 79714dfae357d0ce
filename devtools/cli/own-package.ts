import { execSync } from "node:child_process";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { messageOf, RollroomError } from "../../core/errors.ts";
import { withScratchFolder } from "../engines/scratch.ts";

/** A path in the running copy of Rollroom, be that a clone or an installed package. */
export function ownPath(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve("rollroom/package.json")), path);
}

/** The running copy of Rollroom, as a tarball that npm can install. */
export function packSelf(): Promise<Uint8Array> {
  if (!existsSync(ownPath("dist"))) {
    throw new RollroomError("bad_option", `Rollroom is not built. Run "npm install" in ${ownPath(".")}.`);
  }
  // A copy without scripts is packed, because npm 10 runs `prepare` even with --ignore-scripts.
  const { scripts, devDependencies, ...manifest } = JSON.parse(readFileSync(ownPath("package.json"), "utf8"));
  return withScratchFolder(async (folder) => {
    for (const path of [...manifest.files, "README.md", "LICENSE"]) {
      if (existsSync(ownPath(path))) cpSync(ownPath(path), join(folder, path), { recursive: true });
    }
    writeFileSync(join(folder, "package.json"), JSON.stringify(manifest, undefined, 2));
    try {
      execSync("npm pack --silent --pack-destination .", { cwd: folder, stdio: "pipe" });
      return readFileSync(join(folder, `${manifest.name}-${manifest.version}.tgz`));
    } catch (cause) {
      const cure = "Put npm on the PATH, or say where to get Rollroom with --rollroom.";
      throw new RollroomError("bad_option", `Rollroom could not pack itself. ${cure}\n${messageOf(cause)}`, { cause });
    }
  });
}
