import type { Plugin } from "vite";
import { GAMES, type GamePage } from "../../demo/site/games.ts";

const PAGES: Pick<GamePage, "path" | "name" | "shortName">[] = [
  ...GAMES,
  { path: "/lab/", name: "Lab" },
  { path: "/manual/", name: "Manual" },
];

/** The site's name and links, with the page at `here` marked. */
function mastheadFor(here: string): string {
  const links = PAGES.map(({ path, name, shortName = name }) => {
    // A phone hides the spans.
    const spare = name.split(shortName).map((words) => words && `<span>${words}</span>`);
    return `<a href="${path}"${path === here ? ' aria-current="page"' : ""}>${spare.join(shortName)}</a>`;
  });
  return `<header class="masthead"><a class="brand" href="/">Rollroom</a><nav>${links.join("")}</nav></header>`;
}

/** Puts the masthead at the top of every page of the demo. */
export const masthead = (): Plugin => ({
  name: "masthead",
  transformIndexHtml: (html, { path }) =>
    html.replace("<body>", `<body>${mastheadFor(path.replace("index.html", ""))}`),
});
