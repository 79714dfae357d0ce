// The package's build bundles openskill into this file, so that games with no ratings need not install its 150 packages.
import { rate as rateTeams } from "openskill";

/** openskill's estimate of a player: a mean, and how unsure it is. */
export interface Skill {
  mu: number;
  sigma: number;
}

/** Each team's skills after a match in which the teams came in these places. */
export const rate = (teams: Skill[][], places: number[]): Skill[][] => rateTeams(teams, { rank: places });
