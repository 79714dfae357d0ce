import { readFileSync } from "node:fs";
import { ownPath } from "./own-package.ts";

/** Contents by their path in the project. */
export type StarterFiles = Map<string, string | Uint8Array>;

const COPIED = [
  "index.html",
  "lab.html",
  "public/icon.svg",
  "server/index.ts",
  "server/tsconfig.json",
  "src/controls.ts",
  "src/draw.ts",
  "src/game.test.ts",
  "src/game.ts",
  "src/lab.ts",
  "src/page.ts",
  "tsconfig.json",
  "vite.config.ts",
];
const DEFAULT_NAME = "my-game";
/** A Worker's name is part of its host name, which must leave room for the prefix of a preview. */
const MAX_NAME_LENGTH = 54;

/** A name that both npm and Cloudflare accept, and that needs no escaping in any file. */
export function projectName(folderName: string): string {
  const plain = folderName.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain.match(/[a-z0-9]+/g) ?? [DEFAULT_NAME];
  return words.join("-").slice(0, MAX_NAME_LENGTH).replace(/-$/, "");
}

/** The template in `starter/`, with the project's name and its dependency on Rollroom filled in. */
export function starterFiles(name: string, rollroom: string): StarterFiles {
  const read = (file: string) => readFileSync(ownPath(`starter/${file}`), "utf8");
  const manifest = { ...JSON.parse(read("package.json")), name, dependencies: { rollroom } };
  return new Map([
    ["package.json", `${JSON.stringify(manifest, undefined, 2)}\n`],
    ["wrangler.toml", read("wrangler.toml").replace(DEFAULT_NAME, name)],
    // npm leaves a file of that name out of a package.
    [".gitignore", read("gitignore")],
    ...COPIED.map((file) => [file, read(file)] as const),
  ]);
}
