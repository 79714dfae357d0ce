import { type Game, type GameTypes, RollroomError } from "rollroom";
import type { EndedMatch } from "rollroom/worker";
import { rate, type Skill } from "./openskill.ts";

/** How a game's matches rank its seats. Both functions must depend only on what they are given. */
export interface RankingRules<T extends GameTypes = GameTypes> {
  /** A seat's place in a finished match. Lower is better, and equal places are a tie. A team has its best seat's. */
  place(seat: number, result: T["result"], match: EndedMatch<T["result"], T["player"], T["options"]>): number;
  /** A seat's team. By default everyone plays alone. The match may have ended with no result. */
  team?(seat: number, match: EndedMatch<T["result"], T["player"], T["options"]>): number | string;
}

/** A rated game, as `ranking` gives it. */
export interface Ranking extends RankingRules {
  /** The game's name. Ratings outlast its versions. */
  game: string;
}

/** Makes a game rated, for `rated`. */
export function ranking<T extends GameTypes>(game: Game<T>, rules: RankingRules<NoInfer<T>>): Ranking {
  return { ...(rules as RankingRules), game: game.identity.name };
}

type Player = EndedMatch["players"][number];

export const NEWCOMER: Skill = { mu: 25, sigma: 25 / 3 };
/** It makes a gap in skill about the gap in Elo points that has the same odds. */
const SCALE = 40;

/** What the leaderboard shows: a skill that the player very likely has. So a lucky start does not top it. */
export const pointsOf = ({ mu, sigma }: Skill): number => Math.round(1000 + SCALE * (mu - 3 * sigma));

/** What quick match pairs by: the best guess. */
export const strengthOf = (mu: number): number => SCALE * mu;

/** The new skill of each user whom the match rates. A player with no user counts as a newcomer. */
export function rateMatch(match: EndedMatch, rules: Ranking, skillOf: (user?: string) => Skill): Map<string, Skill> {
  const skills = new Map<string, Skill>();
  if (!match.refereed || match.madeBy === "players") return skills;
  const teams = teamsOf(match, rules);
  const isDecided = match.reason === "finished" || teams.flat().some(({ left }) => left);
  if (teams.length < 2 || !isDecided) return skills;

  const before = teams.map((team) => team.map(({ user }) => skillOf(user)));
  const places = placesOf(teams, match, rules);
  const after = rate(before, places);
  for (const [index, team] of teams.entries()) {
    // Someone who walks out on a team loses, however the team does.
    const asLeaver = () => rate(before, places.with(index, Math.max(...places) + 1));
    for (const [member, { user, left }] of team.entries()) {
      if (user === undefined) continue;
      const skill = (left && team.some((other) => !other.left) ? asLeaver() : after)[index][member];
      // A user with several seats gets the worst of them, so that none can be thrown for another.
      if (skill.mu < (skills.get(user)?.mu ?? Number.POSITIVE_INFINITY)) skills.set(user, skill);
    }
  }
  return skills;
}

/** The teams of people who began the match. A team that began with a bot is left out, and so is anyone who dropped in. */
function teamsOf(match: EndedMatch, rules: Ranking): Player[][] {
  const teams = new Map<number | string, (Player | undefined)[]>();
  for (const seat of new Set(match.players.map(({ seat }) => seat))) {
    const first = match.players.find((player) => player.seat === seat) as Player;
    // A player whose place the bot took is marked as a bot too.
    const isPerson = !first.droppedIn && (!first.bot || first.left);
    const team = rules.team?.(seat, match) ?? seat;
    teams.set(team, [...(teams.get(team) ?? []), isPerson ? first : undefined]);
  }
  return [...teams.values()].filter((team): team is Player[] => team.every(Boolean));
}

/** Teams that stayed have the author's places, or tie if there is no result. Then come those that left, the first last. */
function placesOf(teams: Player[][], match: EndedMatch, rules: Ranking): number[] {
  function placeOf({ seat }: Player): number {
    const place = match.reason === "finished" ? rules.place(seat, match.result, match) : 0;
    if (Number.isFinite(place)) return place;
    throw new RollroomError("bad_option", `The place of seat ${seat} in ${rules.game} must be a number, not ${place}.`);
  }
  const keys = teams.map((team) =>
    team.every(({ left }) => left)
      ? { hasLeft: 1, order: -Math.max(...team.map(({ leftAt = 0 }) => leftAt)) }
      : { hasLeft: 0, order: Math.min(...team.map(placeOf)) },
  );
  return keys.map((own) => keys.filter((other) => (other.hasLeft - own.hasLeft || other.order - own.order) < 0).length);
}
