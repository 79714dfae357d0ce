// Installs Rollroom outside the checkout as an author would, and has it write the starter.
//   ROLLROOM_FROM=git        from this repository's last commit, by its git URL, in place of a tarball
//   ROLLROOM_WRANGLER=latest the starter moves to that wrangler, and to the newest compatibility date that it knows
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { run } from "./shell.ts";

export default async function install({ provide }) {
  const scratch = mkdtempSync(join(tmpdir(), "rollroom-package-"));
  const remove = () => rmSync(scratch, { recursive: true, force: true });
  const bare = join(scratch, "bare");
  const starter = join(scratch, "Ann's game");
  const { ROLLROOM_FROM, ROLLROOM_WRANGLER } = process.env;

  try {
    const fromGit = ROLLROOM_FROM === "git";
    const source = fromGit ? `git+${pathToFileURL(process.cwd())}` : await pack(scratch);
    mkdirSync(bare);
    writeFileSync(join(bare, "package.json"), '{ "type": "module" }');
    await run(bare, "npm", "install", "--engine-strict", source);
    await run(bare, "npx", "--no", "--", "rollroom", "init", starter, ...(fromGit ? ["--rollroom", source] : []));
    await run(starter, "npm", "install", "--engine-strict");
    if (ROLLROOM_WRANGLER) await upgrade(starter, ROLLROOM_WRANGLER);
  } catch (error) {
    remove();
    throw error;
  }
  provide("bare", bare);
  provide("starter", starter);
  return remove;
}

async function pack(folder: string): Promise<string> {
  await run(".", "npm", "pack", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]);
}

async function upgrade(project: string, wrangler: string): Promise<void> {
  await run(
    project,
    "npm",
    "install",
    "--save-dev",
    `wrangler@${wrangler}`,
    "@cloudflare/workers-types@latest",
    "@cloudflare/vite-plugin@latest",
  );
  const date = (await run(project, "node", "--print", 'require("workerd").compatibilityDate')).trim();
  const config = join(project, "wrangler.toml");
  writeFileSync(config, readFileSync(config, "utf8").replace(/(?<=compatibility_date = ")[^"]+/, date));
  const version = (await run(project, "node", "--print", 'require("wrangler/package.json").version')).trim();
  console.log(`Node ${process.version}, wrangler ${version}, compatibility date ${date}`);
}
