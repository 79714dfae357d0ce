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
    "cards",
    {
      folder: "starter/cards",
      files: ["index.html", "src/game.test.ts", "src/game.ts", "src/page.tsx", "src/table.tsx"],
    },
  ],
]);
const DEFAULT_NAME = "my-game";
/** A Worker's name is part of its host name, which must leave room for the prefix of a preview. */
const MAX_NAME_LENGTH = 54;

/** A name that both npm and Cloudflare accept, and that needs no escaping in any file. */
export function projectName(folderName: string): string {
  const plain = folderName.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain.match(/[a-z0-9]+/g) ?? [DEFAULT_NAME];
  return words.join("-").slice(0, MAX_NAME_LENGTH).replace(/-$/, "");
}

/** A template's files, with the project's name and its dependency on Rollroom filled in. */
export function starterFiles(name: string, rollroom: string, templateName = "action"): StarterFiles {
  const template = TEMPLATES.get(templateName.trim().toLowerCase());
  if (!template) {
    const known = [...TEMPLATES.keys()].join(" and ");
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
  return new Map([
    ["package.json", `${JSON.stringify(manifest, undefined, 2)}\n`],
    ["wrangler.toml", read("wrangler.toml").replace(DEFAULT_NAME, name)],
    // npm leaves a file of that name out of a package.
    [".gitignore", read("gitignore")],
    ...SHARED.map((file) => [file, read(file)] as const),
    ...template.files.map((file) => [file, read(file, template.folder)] as const),
  ]);
}
