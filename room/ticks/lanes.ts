import { NEUTRAL, release } from "../../core/input-layout.ts";
import type { LogEvent } from "../../core/match.ts";
import type { MatchContext } from "../context.ts";
import type { Runner } from "./runner.ts";

/** A blip should not let go of a held button, and an absence should not run off a cliff. */
const HOLD_SECONDS = 0.5;

/** Writes runners into the log: their inputs, their comings and goings, and the frames that they miss. */
export class Lanes {
  readonly #match: MatchContext;

  constructor(match: MatchContext) {
    this.#match = match;
  }

  /** The first frame that can still be decided for this runner. */
  head({ member }: Runner): number {
    const { lanes, confirmed } = this.#match.ledger.log;
    return Math.max(confirmed, ...member.seats.map((seat) => lanes[seat].head));
  }

  /** Logs the inputs that it delivered for frames below the horizon. */
  release(runner: Runner, horizon: number): void {
    const { ledger } = this.#match;
    for (let run = runner.held[0]; run && run.from < horizon; run = runner.held[0]) {
      for (const [index, seat] of runner.member.seats.entries()) {
        ledger.append(seat, run.from, ledger.log.lanes[seat].last);
        ledger.append(seat, Math.min(run.until, horizon), run.values[index]);
      }
      if (run.until > horizon) break;
      runner.held.shift();
    }
    // Frames that it skipped, because a room that has since crashed had confirmed them, will never be sent.
    const skippedTo = Math.min(runner.held[0]?.from ?? runner.cursor, horizon);
    for (const seat of runner.member.seats) ledger.append(seat, skippedTo, ledger.log.lanes[seat].last);
  }

  /** Depends only on the log, so a restarted room fills the same frames in the same way. */
  fill(runner: Runner, until: number): void {
    const { ledger, record } = this.#match;
    const { tickRate, input } = record.header.game;
    const letGoAt = runner.absentSince + Math.ceil(HOLD_SECONDS * tickRate);
    for (const seat of runner.member.seats) {
      const lane = ledger.log.lanes[seat];
      record.telemetry[seat].filledFrames += Math.max(0, until - lane.head);
      ledger.append(seat, Math.min(until, letGoAt), lane.last);
      ledger.append(seat, until, release(input, lane.last));
    }
  }

  markAway(runner: Runner): void {
    runner.status = "away";
    runner.absentSince = this.head(runner);
    runner.held = [];
    this.#announce(runner, runner.absentSince, (seat) => ({ type: "away", seat }));
  }

  /** Takes an away runner back, or a new one in, from this frame on. */
  markPlaying(runner: Runner, frame: number): void {
    const { seats, players } = runner.member;
    if (runner.status === "away") {
      this.fill(runner, frame);
      this.#announce(runner, frame, (seat) => ({ type: "back", seat }));
    } else {
      for (const seat of seats) this.#match.ledger.append(seat, frame, NEUTRAL);
      this.#announce(runner, frame, (seat, index) => ({ type: "join", seat, player: players[index] ?? undefined }));
    }
    runner.status = "playing";
  }

  /** On a frame of its own: after the runner's last command, and before the seat's next player joins. */
  markLeft(runner: Runner): void {
    if (runner.status === "joining") return;
    const { ledger } = this.#match;
    const frame = this.head(runner) + 1;
    for (const seat of runner.member.seats) {
      ledger.append(seat, frame, ledger.log.lanes[seat].last);
      ledger.append(seat, frame + 1, NEUTRAL);
    }
    this.#announce(runner, frame, (seat) => ({ type: "leave", seat }));
  }

  #announce({ member }: Runner, frame: number, event: (seat: number, index: number) => LogEvent): void {
    this.#match.ledger.decide(frame, ...member.seats.map(event));
  }
}
