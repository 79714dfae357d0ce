import type { FighterId } from "../rules/index.ts";
import { at, disc, GOLD, glow, INK, line, PAPER, type Pen, shape } from "./paint.ts";

export interface Look {
  /** The seat's colour. */
  colour: string;
  hurt: boolean;
  /** From -1 to 1: the swing of tails, wings and scarves. */
  flutter: number;
}

/** The parts hung on the shared skeleton. Each is drawn facing right, from its own joint. */
export interface Costume {
  skin: string;
  limb: number;
  shoulders: number;
  /** From the hip. */
  back(pen: Pen, look: Look): void;
  torso(pen: Pen, look: Look): void;
  head(pen: Pen, look: Look): void;
  /** From the hand, pointing along x. */
  weapon(pen: Pen, look: Look): void;
  shot(pen: Pen, radius: number, seconds: number): void;
}

function wince(pen: Pen, x: number, y: number, colour = INK): void {
  line(pen, [x - 3, y - 4, x + 3, y, x - 3, y + 4], 2.5, colour);
}

const FUR = "#ff8f3c";

const fox: Costume = {
  skin: "#6b3145",
  limb: 7,
  shoulders: 4,
  back(pen, { colour, flutter }) {
    const tail = () => {
      shape(pen, "M0 0C-12 10-36 8-42-10C-45-19-44-27-40-34C-32-22-14-24 0-6Z", FUR);
      shape(pen, "M-42-10C-45-19-44-27-40-34C-37-29-33-26-28-24L-33-20L-30-15L-36-14L-35-7Z", PAPER, false);
    };
    at(pen, -6, 0, tail, 0.2 * flutter - 0.15);
    line(pen, [-4, -26, -16, -28 + 2 * flutter, -27, -30 - 3 * flutter, -36, -36 + 4 * flutter], 5, colour, true);
  },
  torso(pen, { colour }) {
    shape(pen, "M-9-27H9L13 5H-13Z", colour);
    shape(pen, "M-4-27H8L4-13Z", PAPER, false);
    line(pen, [-11, -6, 11, -6], 5, INK);
  },
  head(pen, { hurt }) {
    shape(pen, "M2-12L11-32L16-7Z", "#d96a2a");
    shape(pen, "M-15-5L-13-33L0-15C10-16 16-9 17-3L28 3C24 12 10 15 0 14L-20 9L-15 4L-20 1Z", FUR);
    shape(pen, "M-11-12L-10.5-25L-4-15Z", INK, false);
    shape(pen, "M28 3C24 12 10 15 0 14L-13 10C-4 1 10 6 19 1Z", PAPER, false);
    disc(pen, 27, 2.5, 2.8, INK);
    if (hurt) wince(pen, 8, -4);
    else shape(pen, "M2-8L13-4C12 1 4 2 2-8Z", INK, false);
  },
  weapon(pen) {
    line(pen, [-8, 0, 6, 0], 4, "#5b2b3a", true);
    shape(pen, "M8-3Q34-2 58-8Q50 4 8 3Z", "#eaf6ff");
    line(pen, [7, -6, 7, 6], 3, GOLD, true);
  },
  shot(pen, radius, seconds) {
    const blades = "M0-14L4-4L14 0L4 4L0 14L-4 4L-14 0L-4-4Z";
    at(pen, 0, 0, () => shape(pen, blades, "#eaf6ff"), seconds * 28, radius / 11);
  },
};

const STONE = "#a3a8c3";
const SHADED_STONE = "#767b9e";

const golem: Costume = {
  skin: SHADED_STONE,
  limb: 12,
  shoulders: 12,
  back(pen, { colour }) {
    shape(pen, "M-18-22L-33-40L-15-34L-16-50L-4-30Z", colour);
  },
  torso(pen, { colour }) {
    shape(pen, "M-24-24L-14-35H14L23-24L14 3H-14Z", STONE);
    shape(pen, "M-24-24L-14-35L-10-18L-6 3H-14Z", SHADED_STONE, false);
    shape(pen, "M-15-3H15L13 5H7L2 14L-4 5H-14Z", colour);
    shape(pen, "M5-25L11-17L5-9L-1-17Z", colour, false);
  },
  head(pen, { colour, hurt }) {
    shape(pen, "M-11-8L-5-13H12L18-7V8L13 12H-8L-12 7Z", STONE);
    shape(pen, "M-13-6C-13-19 14-21 18-9L11-7L6-10L0-5L-5-8Z", "#6fc276");
    line(pen, [0, -16, -2, -23], 2, INK);
    shape(pen, "M-2-23C-2-30 6-31 10-29C8-23 3-21-2-23Z", "#a6e87a");
    shape(pen, "M0-3H18V5H0Z", INK, false);
    if (hurt) wince(pen, 10, 1, PAPER);
    else for (const x of [6, 14]) disc(pen, x, 1, 2.4, colour);
  },
  weapon(pen, { colour }) {
    line(pen, [-9, 0, 34, 0], 5, "#8a5a44", true);
    shape(pen, "M29-15L33-19H48L52-15V15L48 19H33L29 15Z", STONE);
    shape(pen, "M29 8H52V15L48 19H33L29 15Z", SHADED_STONE, false);
    shape(pen, "M29-4H52V3H29Z", colour, false);
  },
  shot(pen, radius, seconds) {
    const rock = () => {
      shape(pen, "M-15-6L-6-16L9-14L16-2L11 13L-5 16L-15 7Z", STONE);
      shape(pen, "M16-2L11 13L-5 16L-15 7L2 5Z", SHADED_STONE, false);
    };
    at(pen, 0, 0, rock, seconds * 9, radius / 17);
  },
};

const WING = "#b9f5dc";
const FLUFF = "#f3e9ff";

const moth: Costume = {
  skin: "#5d4a9c",
  limb: 5,
  shoulders: 3,
  back(pen, { colour, flutter }) {
    const wings = () => {
      shape(pen, "M0 0C-14-2-32 6-30 18C-29 24-34 30-38 34C-20 32-4 22 0 0Z", "#86d9c4");
      shape(pen, "M0 0C-6-22-26-40-46-38C-52-18-34 6 0 0Z", WING);
      disc(pen, -29, -19, 6, colour, true);
      disc(pen, -29, -19, 2, PAPER);
    };
    at(pen, -4, -18, wings, 0.28 * flutter);
  },
  torso(pen, { colour }) {
    shape(pen, "M-7-26H7L16 8L8 5L1 10L-7 5L-16 8Z", colour);
    shape(pen, "M-12-29H12C17-22 11-17 7-20C5-13-4-13-5-20C-11-16-17-22-12-29Z", FLUFF);
  },
  head(pen, { hurt, flutter }) {
    const feeler = () => shape(pen, "M0 0C-6-8-4-19 6-25C9-16 6-6 0 0Z", GOLD);
    at(pen, -4, -11, feeler, -0.6 + 0.08 * flutter);
    at(pen, 6, -11, feeler, 0.2 + 0.08 * flutter);
    disc(pen, 1, 0, 15, FLUFF, true);
    shape(pen, "M-5 0C-5-11 16-11 16 0C16 12-5 12-5 0Z", "#35265e", false);
    if (hurt) wince(pen, 7, 0, PAPER);
    else for (const x of [3, 11]) line(pen, [x, -2, x, 2], 3.5, "#fff3a8");
  },
  weapon(pen) {
    line(pen, [-18, 0, 52, 0], 3, "#d9b98a", true);
    glow(pen, 62, 0, 28, GOLD);
    shape(pen, "M72-9C58-19 46-5 52 5C56 13 68 14 73 7C62 9 58-6 72-9Z", "#fff3a8");
  },
  shot(pen, radius, seconds) {
    glow(pen, 0, 0, radius * 2.4, GOLD);
    disc(pen, 0, 0, radius * (0.8 + 0.08 * Math.sin(seconds * 20)), "#fff3a8", true);
    disc(pen, 0, 0, radius * 0.45, "#ffffff");
  },
};

export const COSTUMES: Record<FighterId, Costume> = { fox, golem, moth };
