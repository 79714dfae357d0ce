export interface GamePage {
  path: string;
  name: string;
  /** The part of `name` that the masthead has room for on a phone. By default, all of it. */
  shortName?: string;
  /** The part of Rollroom that it shows. */
  shows: string;
  blurb: string;
  /** A picture twice as wide as it is high. */
  cover: URL;
}

/** The site's games. The masthead, the front page and the "wrong game" notice all come from this list. */
export const GAMES: GamePage[] = [
  {
    path: "/",
    name: "Brawler",
    shows: "Rollback",
    blurb: "Two to four fighters, people or bots. Only button presses cross the network.",
    cover: new URL("../brawler/cover.jpg", import.meta.url),
  },
  {
    path: "/four/",
    name: "Four in a row",
    shortName: "Four",
    shows: "Turns",
    blurb: "A quick game now, or a move a day with a friend. The room keeps the board.",
    cover: new URL("../four/cover.svg", import.meta.url),
  },
  {
    path: "/eights/",
    name: "Crazy Eights",
    shortName: "Eights",
    shows: "Secrets",
    blurb: "A card game for two to six, with bots. Only the server knows the hands.",
    cover: new URL("../eights/cover.svg", import.meta.url),
  },
  {
    path: "/sumo/",
    name: "Sumo",
    shows: "Crowds",
    blurb: "Thirty-two on a shrinking floor. Bots hold the seats until people come.",
    cover: new URL("../sumo/cover.svg", import.meta.url),
  },
];
