/** Degrees of latitude and longitude. */
export type Coordinates = readonly [latitude: number, longitude: number];

/** The regions in which Cloudflare runs objects, each with a large data centre in it. */
const REGIONS: Record<string, Coordinates> = {
  wnam: [37, -122],
  enam: [39, -77],
  weur: [51, 2],
  eeur: [51, 19],
  apac: [22, 114],
  oc: [-34, 151],
};

/**
 * The region that is best for the player who is farthest from it. There is none if all the players share their nearest
 * region, since the data centre next to the first of them is then better than any hint.
 */
export function meetingPoint(players: readonly Coordinates[]): string | undefined {
  return new Set(players.map((player) => bestRegion([player]))).size > 1 ? bestRegion(players) : undefined;
}

function bestRegion(players: readonly Coordinates[]): string {
  const worst = (region: string) => Math.max(...players.map((player) => angleBetween(player, REGIONS[region])));
  return Object.keys(REGIONS).reduce((best, region) => (worst(region) < worst(best) ? region : best));
}

function angleBetween(from: Coordinates, to: Coordinates): number {
  const [a, aEast, b, bEast] = [...from, ...to].map((degrees) => (degrees * Math.PI) / 180);
  return Math.acos(Math.min(1, Math.sin(a) * Math.sin(b) + Math.cos(a) * Math.cos(b) * Math.cos(aEast - bEast)));
}
