import { existsSync, lstatSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { messageOf, RollroomError } from "../../core/errors.ts";
import { defineCommand } from "./command.ts";
import { packSelf } from "./own-package.ts";
import { projectName, runsNewestTools, type StarterFiles, starterFiles } from "./starter-files.ts";

/** Where a project keeps its copy of Rollroom. It then installs anywhere, with Rollroom on no registry. */
const TARBALL = "vendor/rollroom.tgz";
const OLD_TOOLS = `Node ${process.versions.node} cannot run the newest wrangler, so this project has an old one. On Node 22.19 or later, "rollroom init" gives the newest.`;

export const init = defineCommand({
  summary: "Write a starter project: a small game, its page, a server and a sync test",
  operands: ["[DIR]"],
  flags: {
    template: {
      value: "NAME",
      help: "action, a rollback game on a canvas; turns, a board game with a clock; cards, a secret turn game in React; or phaser, a platformer (action)",
    },
    rollroom: { value: "SPEC", help: `Where npm gets Rollroom, such as a git URL (a copy of this one, in ${TARBALL})` },
  },
  async run({ operands: [directory = "."], flags }) {
    const folder = resolve(directory);
    const name = projectName(basename(folder));
    const files = starterFiles(name, flags.rollroom || `file:${TARBALL}`, flags.template);
    if (!flags.rollroom) files.set(TARBALL, await packSelf());
    requireRoomFor(files, folder);
    writeAll(files, folder);

    const steps = [...(folder === process.cwd() ? [] : [`cd ${shellWord(directory)}`]), "npm install", "npm start"];
    const text = [
      `Wrote ${name} to ${folder}. To play it:`,
      steps.map((step) => `  ${step}`).join("\n"),
      'Its rules are in src/game.ts. "npm run deploy" puts it online.',
      ...(runsNewestTools() ? [] : [OLD_TOOLS]),
    ].join("\n\n");
    return { ok: true, text, data: { name, directory: folder, files: [...files.keys()] } };
  },
});

/** Looks before anything is written, so that a refusal leaves no half of a project. */
function requireRoomFor(files: StarterFiles, folder: string): void {
  const obstacles = new Set([...files.keys()].flatMap((file) => obstacleTo(join(folder, file)) ?? []));
  if (obstacles.size === 0) return;
  const cure = 'Nothing was written. Name a new folder, as in "rollroom init my-game".';
  throw new RollroomError("bad_option", `These are in the way:\n  ${[...obstacles].join("\n  ")}\n${cure}`);
}

/** The path itself if it is taken, even by a broken link, or what stands where a folder above it must. */
function obstacleTo(path: string): string | undefined {
  if (isTaken(path)) return path;
  const above = dirname(path);
  const isFolder = existsSync(above) && statSync(above).isDirectory();
  return isFolder || above === path ? undefined : obstacleTo(above);
}

function isTaken(path: string): boolean {
  try {
    return Boolean(lstatSync(path));
  } catch {
    return false;
  }
}

function writeAll(files: StarterFiles, folder: string): void {
  try {
    for (const [file, contents] of files) {
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      writeFileSync(join(folder, file), contents, { flag: "wx" });
    }
  } catch (cause) {
    throw new RollroomError("bad_option", `Cannot write there: ${messageOf(cause)}. Name another folder.`, { cause });
  }
}

/** A path as it can be pasted into a shell. */
function shellWord(path: string): string {
  const word = path.startsWith("-") ? `./${path}` : path;
  if (/^[\w./:-]+$/.test(word)) return word;
  return process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}
