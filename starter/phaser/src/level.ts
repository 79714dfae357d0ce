// # is earth, = is a plank to jump through, * is a place for a gem, and 0 to 3 are where the seats begin.
const PLAN = [
  "..............................",
  "..............................",
  "..............................",
  "..............................",
  "..*...........*............*..",
  "..............................",
  ".====......########......====.",
  "......*.....######.....*......",
  "..............................",
  ".....=====..........=====.....",
  "..*............*...........*..",
  "..............................",
  "#####.......======.......#####",
  "####....*............*....####",
  "####..0....2......3....1..####",
  "##############################",
  "##############################",
];

const SIZE = 32;
export const WIDTH = SIZE * PLAN[0].length;
export const HEIGHT = SIZE * PLAN.length;

/** Their places in public/tiles.svg. */
export const TILES = { grass: 0, earth: 1, plank: 2 };

function tileAt(column: number, row: number): number {
  if (PLAN[row][column] === "#") return PLAN[row - 1]?.[column] === "#" ? TILES.earth : TILES.grass;
  return PLAN[row][column] === "=" ? TILES.plank : -1;
}

/** The rules collide with this map, and the scene draws it. */
export const MAP = {
  data: PLAN.map((line, row) => [...line].map((_, column) => tileAt(column, row))),
  tileWidth: SIZE,
  tileHeight: SIZE,
};

/** The middle of each tile that has this mark. */
export const placesOf = (mark: string) =>
  PLAN.flatMap((line, row) =>
    [...line].flatMap((found, column) => (found === mark ? { x: SIZE * (column + 0.5), y: SIZE * (row + 0.5) } : [])),
  );
