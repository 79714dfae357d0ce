import { RollroomError } from "../core/errors.ts";
import type { GameIdentity } from "../core/game/identity.ts";
import type { Pieces } from "../core/wire/bytes.ts";
import type { DeployedGame } from "./deployed-game.ts";
import type { HookQueue } from "./hook-queue.ts";
import type { MatchFileKind, Reader } from "./host.ts";
import type { Match } from "./match/match.ts";
import type { MatchRecord } from "./match/record.ts";
import type { Membership } from "./membership/membership.ts";
import type { Peers } from "./peers/peers.ts";
import type { RoomStatus } from "./status.ts";
import type { Stored } from "./storage/row.ts";
import type { RoomState } from "./stored-room.ts";
import { TurnMatch } from "./turns/turn-match.ts";

interface Dependencies {
  state: Pick<Stored<RoomState>, "value">;
  deployed: DeployedGame;
  membership: Membership;
  hooks: Pick<HookQueue, "createdAt">;
  peers: Pick<Peers, "spectatorCount">;
  currentMatch(): Match | undefined;
  readRecord(number: number): MatchRecord | undefined;
}

/** What can be asked of a room without a socket. Nothing here changes it. */
export class Inspector {
  readonly #deps: Dependencies;

  constructor(deps: Dependencies) {
    this.#deps = deps;
  }

  status(reader: Reader): RoomStatus {
    const { state, deployed, membership, hooks, peers, currentMatch, readRecord } = this.#deps;
    const { game, epoch, closed } = state.value;
    const { phase, members, bots } = membership.view;
    const { name, version, seats } = game;
    const current = currentMatch();
    const match = (current?.record ?? (deployed.lacksRules ? readRecord(state.value.match) : undefined))?.status;
    // In a secret game, whose turn it is may be a secret too.
    if (match && !match.end && reader === "server" && current instanceof TurnMatch) match.turn = current.turn;
    return {
      game: { name, version, seats },
      phase,
      closed: closed || undefined,
      createdAt: hooks.createdAt,
      epoch,
      members: members.map((member) => ({
        ...member,
        online: member.online && !deployed.lacksRules,
        user: reader === "server" ? membership.members.get(member.id)?.user : undefined,
      })),
      bots,
      spectators: peers.spectatorCount,
      match,
    };
  }

  holdsSeat({ token, user }: { token?: string; user?: string }): boolean {
    const all = this.#deps.state.value.closed ? [] : this.#deps.membership.members.all;
    return all.some((member) => (!!token && member.token === token) || (user !== undefined && member.user === user));
  }

  exportMatch(kind: MatchFileKind, asked: number | undefined, reader: Reader): Pieces | undefined {
    const { state, deployed, currentMatch, readRecord } = this.#deps;
    const number = asked ?? state.value.match;
    const current = currentMatch()?.record;
    const record = current?.number === number ? current : readRecord(number);
    if (record && reader !== "server") requireOpenFiles(record, deployed.identity);
    return record?.export(kind);
  }
}

/** A deploy may have given the game its view since the match began, and another may have taken it away. */
function requireOpenFiles({ header, secrecy, result }: MatchRecord, current: GameIdentity): void {
  const secretGames = [header.game, current].filter(({ secret }) => secret);
  for (const { reveal } of secrecy ? [...secretGames, secrecy] : secretGames) {
    if (reveal && result.end) continue;
    const until = reveal ? "until the match is over" : "unless the game sets reveal";
    throw new RollroomError("not_allowed", `A secret game's files are closed ${until}.`);
  }
}
