import { readFileSync } from "node:fs";
import { RollroomError } from "../../core/errors.ts";
import { ownPath } from "./own-package.ts";

/** Contents by their path in the project. */
export type StarterFiles = Map<string, string | Uint8Array>;

const SHARED = ["public/icon.svg", "server/index.ts", "server/tsconfig.json", "tsconfig.json", "vite.config.ts"];

/** Each template's folder, and the files in it besides its `package.json`. */
const TEMPLATES = new Map([
  [
    "action",
    {
      folder: "starter",
      files: [
        "index.html",
        "lab.html",
        "src/controls.ts",
        "src/draw.ts",
        "src/game.test.ts",
        "src/game.ts",
        "src/lab.ts",
        "src/page.ts",
      ],
    },
  ],
  [
    "turns",
    {
      folder: "starter/turns",
      files: ["index.html", "src/game.test.ts", "src/game.ts", "src/page.ts", "src/style.css", "src/table.ts"],
    },
  ],
  [
    "cards",
    {
      folder: "starter/cards",
      files: ["index.html", "src/game.test.ts", "src/game.ts", "src/page.tsx", "src/table.tsx"],
    },
  ],
  [
    "phaser",
    {
      folder: "starter/phaser",
      files: [
        "index.html",
        ...["gem", "heroes", "sky", "tiles"].map((name) => `public/${name}.svg`),
        ...["game.test", "game", "level", "page", "scene", "sounds"].map((name) => `src/${name}.ts`),
      ],
    },
  ],
]);

/** What takes the place of the starter's own tools on a Node that cannot run them: the last that run on Node 20. */
const NODE_20 = {
  devDependencies: {
    "@cloudflare/vite-plugin": "1.34.0",
    "@cloudflare/workers-types": "^4.20260702.1",
    "@types/node": "^20.19.43",
    wrangler: "4.86.0",
  },
  compatibilityDate: "2026-04-26",
};

const DEFAULT_NAME = "my-game";
/** A Worker's name is part of its host name, which must leave room for the prefix of a preview. */
const MAX_NAME_LENGTH = 54;

/** A name that both npm and Cloudflare accept, and that needs no escaping in any file. */
export function projectName(folderName: string): string {
  const plain = folderName.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain.match(/[a-z0-9]+/g) ?? [DEFAULT_NAME];
  return words.join("-").slice(0, MAX_NAME_LENGTH).replace(/-$/, "");
}

/** The newest wrangler needs Node 22.19. */
export function runsNewestTools(node = process.versions.node): boolean {
  const [major, minor] = node.split(".").map(Number);
  return major > 22 || (major === 22 && minor >= 19);
}

/** A template's files, with the project's name, its dependency on Rollroom, and tools that this Node can run. */
export function starterFiles(
  name: string,
  rollroom: string,
  templateName = "action",
  node = process.versions.node,
): StarterFiles {
  const template = TEMPLATES.get(templateName.trim().toLowerCase());
  if (!template) {
    const known = new Intl.ListFormat("en-GB").format(TEMPLATES.keys());
    throw new RollroomError("bad_option", `There is no template ${JSON.stringify(templateName)}. There are ${known}.`);
  }
  const read = (file: string, folder = "starter") => readFileSync(ownPath(`${folder}/${file}`), "utf8");
  const [base, own] = [read("package.json"), read("package.json", template.folder)].map((text) => JSON.parse(text));
  const dependencies = { ...own.dependencies, rollroom };
  const manifest = {
    ...base,
    name,
    dependencies,
    devDependencies: { ...base.devDependencies, ...own.devDependencies },
  };
  let config = read("wrangler.toml").replace(DEFAULT_NAME, name);
  if (!runsNewestTools(node)) {
    Object.assign(manifest.devDependencies, NODE_20.devDependencies);
    config = config.replace(/(?<=compatibility_date = ")[^"]+/, NODE_20.compatibilityDate);
  }
  return new Map([
    ["package.json", `${JSON.stringify(manifest, undefined, 2)}\n`],
    ["wrangler.toml", config],
    // npm leaves a file of that name out of a package.
    [".gitignore", read("gitignore")],
    ...SHARED.map((file) => [file, read(file)] as const),
    ...template.files.map((file) => [file, read(file, template.folder)] as const),
  ]);
}
