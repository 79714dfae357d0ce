import { cpSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { slug } from "github-slugger";
import { defineConfig } from "vitepress";

const root = fileURLToPath(new URL("../../..", import.meta.url));
/** The source files that the pages link to. They are served as text. */
const sources = new Set<string>();

/** Where a page of the repository is on the site. */
const pageOf = (path: string) => path.replace(/^docs\//, "").replace("CHANGELOG", "changelog");

/** The first page's lists are the sidebar too, so that a new page is listed in one place. */
function readSidebar() {
  const [, ...sections] = readFileSync(join(root, "docs/index.md"), "utf8").split(/^## /m);
  return sections.map((section) => ({
    text: section.slice(0, section.indexOf("\n")),
    items: Array.from(section.matchAll(/^- \[(.+)\]\((.+)\)$/gm), ([, text, path]) => ({
      text,
      link: `/${pageOf(posix.join("docs", path))}`,
    })),
  }));
}

/** The Markdown's links are written for the repository, where they also lead to code. */
function linkOnSite(href: string, page: string): Record<string, string> {
  const [file, anchor] = href.split("#");
  if (!file || /^\w+:/.test(file)) return { href };
  const path = posix.join(posix.dirname(page), file);
  if (path.endsWith(".md")) return { href: `/${pageOf(path)}${anchor ? `#${anchor}` : ""}` };
  if (!statSync(join(root, path)).isFile()) throw new Error(`${page} links to a folder, which the site cannot show.`);
  sources.add(path);
  return { href: `/manual/source/${path}.txt`, target: "_blank" };
}

export default defineConfig({
  title: "Rollroom",
  description: "Rollback, lockstep and turn-based multiplayer for web games",
  base: "/manual/",
  srcDir: root,
  srcExclude: [...readdirSync(root).filter((name) => name !== "docs" && !name.endsWith(".md")), "README.md"],
  ignoreDeadLinks: "localhostLinks",
  rewrites: pageOf,
  // Cloudflare's static assets redirect an address that ends in .html.
  cleanUrls: true,
  head: [["link", { rel: "icon", href: "/manual/icon.svg" }]],
  vite: { configFile: false, logLevel: "warn", build: { chunkSizeWarningLimit: 1000 } },
  markdown: {
    html: false,
    anchor: { slugify: (heading) => slug(heading) },
    languageAlias: { wat: "wasm" },
    config(markdown) {
      markdown.core.ruler.push("repository-links", ({ tokens, env }) => {
        const page = relative(root, env.realPath ?? env.path).replaceAll(sep, "/");
        for (const link of tokens.flatMap(({ children }) => children ?? []).filter(({ type }) => type === "link_open"))
          link.attrs = Object.entries(linkOnSite(link.attrGet("href") ?? "", page));
      });
    },
  },
  themeConfig: {
    logo: "/icon.svg",
    nav: [
      { text: "Play the demo", link: "/../", target: "_self" },
      { text: "Lab", link: "/../lab/", target: "_self" },
    ],
    sidebar: readSidebar(),
    outline: [2, 3],
    search: { provider: "local", options: { detailedView: true } },
  },
  buildEnd({ outDir }) {
    cpSync(join(root, "demo/site/icon.svg"), join(outDir, "icon.svg"));
    for (const path of sources) cpSync(join(root, path), join(outDir, "source", `${path}.txt`));
  },
});
