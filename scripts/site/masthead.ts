import type { Plugin } from "vite";
import { GAMES } from "../../demo/site/games.ts";

const PAGES = [...GAMES, { path: "/lab/", name: "Lab" }, { path: "/manual/", name: "Manual" }];

/** The site's name and links, with the page at `here` marked. */
export function mastheadFor(here: string): string {
  const links = PAGES.map(
    ({ path, name }) => `<a href="${path}"${path === here ? ' aria-current="page"' : ""}>${name}</a>`,
  );
  return `<header class="masthead"><a class="brand" href="/">Rollroom</a><nav>${links.join("")}</nav></header>`;
}

/** Puts the masthead at the top of every page of the demo. */
export const masthead = (): Plugin => ({
  name: "masthead",
  transformIndexHtml: (html, { path }) =>
    html.replace("<body>", `<body>${mastheadFor(path.replace("index.html", ""))}`),
});
