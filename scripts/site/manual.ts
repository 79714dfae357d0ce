import { readFileSync, statSync } from "node:fs";
import { posix } from "node:path";
import { Marked } from "marked";
import { gfmHeadingId } from "marked-gfm-heading-id";
import type { Plugin } from "vite";
import { mastheadFor } from "./masthead.ts";

/** It lies beside the icon, as in the repository, since it names the icon by a relative address. */
const STYLESHEET = "manual/demo/site/style.css";

const inRepository = (path: string) => new URL(`../../${path}`, import.meta.url);

/** Where a file of the repository is on the site. Source files are served as text. */
function placeOf(path: string): string {
  if (/\.(jpg|png|svg)$/.test(path)) return `manual/${path}`;
  return `manual/${path.endsWith(".md") ? path.replace(/README\.md$/, "index.md").replace(/md$/, "html") : `${path}.txt`}`;
}

/** Gives a page's HTML, and adds each file that it links to to `reached`. */
function render(path: string, reached: Set<string>): string {
  const markdown = readFileSync(inRepository(path), "utf8");
  const marked = new Marked(gfmHeadingId(), {
    walkTokens(token) {
      if ((token.type !== "link" && token.type !== "image") || /^(\w+:|#)/.test(token.href)) return;
      const [file, anchor] = token.href.split("#");
      const target = posix.join(posix.dirname(path), file);
      if (statSync(inRepository(target), { throwIfNoEntry: false })?.isFile()) {
        reached.add(target);
        token.href = `/${placeOf(target)}${anchor ? `#${anchor}` : ""}`;
      } else {
        // The site has no page for a folder, so only the link's words stay.
        token.type = "text";
      }
    },
  });
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${/^# (.*)/m.exec(markdown)?.[1].replaceAll("`", "")} · Manual</title>
<link rel="icon" href="/${placeOf("demo/site/icon.svg")}">
<link rel="stylesheet" href="/${STYLESHEET}">
${mastheadFor("/manual/")}
<main class="manual">${marked.parse(markdown)}</main>`;
}

/** Builds the README, and all that its links lead to, into the demo's `/manual/`. */
export const manual = (): Plugin => ({
  name: "manual",
  generateBundle() {
    const emit = (fileName: string, source: string | Uint8Array) => this.emitFile({ type: "asset", fileName, source });
    const styles = ["style", "manual"].map((name) => readFileSync(inRepository(`demo/site/${name}.css`), "utf8"));
    emit(STYLESHEET, styles.join("\n"));
    const reached = new Set(["README.md", "demo/site/icon.svg"]);
    for (const path of reached) {
      emit(placeOf(path), path.endsWith(".md") ? render(path, reached) : readFileSync(inRepository(path)));
    }
  },
});
