export const STAGE_IDS = ["shrine", "bridge"] as const;
export type StageId = (typeof STAGE_IDS)[number];

export interface Platform {
  left: number;
  right: number;
  y: number;
}

/** The origin is the middle of the island's top, and y grows downward. */
export interface Stage {
  name: string;
  /** The solid island runs from `-edge` to `edge`. */
  edge: number;
  /** These can be jumped through from below, and dropped through. */
  platforms: Platform[];
}

export const ISLAND_DEPTH = 70;

/** A fighter who crosses one of these lines is knocked out. */
export const BOUNDS = { side: 860, top: -740, bottom: 520 };

export const STAGES: Record<StageId, Stage> = {
  shrine: {
    name: "Moon Shrine",
    edge: 390,
    platforms: [
      { left: -300, right: -130, y: -128 },
      { left: 130, right: 300, y: -128 },
      { left: -90, right: 90, y: -250 },
    ],
  },
  bridge: { name: "Dawn Bridge", edge: 470, platforms: [{ left: -150, right: 150, y: -134 }] },
};
