import type { RoomSettings } from "../settings.ts";
import type { Runner } from "./runner.ts";

/** At a low tick rate, a few frames are rounding, input delay and the slack after a pause, and not speed. */
const MIN_GAIN_FRAMES = 6;
/** At a low tick rate, a prediction window is longer than `maxLeadMs`, and what is held back takes minutes to drain. */
const MIN_LEAD_FRAMES = 12;
/** Whoever is in front may say nothing for this long, and be missing from those seconds. */
const QUIET_SECONDS = 3;

/** Enforces pacing, from the frames that seats deliver and not from what they say. */
export class SpeedLimit {
  readonly #settings: RoomSettings;
  readonly #framesPerMs: number;
  readonly #maxLead: number;
  #horizon = Number.POSITIVE_INFINITY;
  #horizonAt: number;
  #secondAt: number;
  /** How far each runner has been ahead of the room's clock during this second. */
  readonly #best = new Map<Runner, number>();
  /** The same for whoever was in front, for each of the last seconds. */
  #fronts: number[];
  /** They get a second look, since a jump of the room's clock can fall between two seats' messages. */
  #suspects: Runner[] = [];

  constructor(settings: RoomSettings, tickRate: number, startAt: number, startFrame: number) {
    this.#settings = settings;
    this.#framesPerMs = tickRate / 1000;
    this.#maxLead = Math.max(MIN_LEAD_FRAMES, Math.ceil(settings.maxLeadMs * this.#framesPerMs));
    this.#horizonAt = this.#secondAt = startAt;
    // After a restart the seats are wherever they paused, and only they can say where that is.
    this.#fronts = startFrame === 0 ? [-startAt * this.#framesPerMs] : [];
  }

  /** Inputs from this frame on are too early: too far ahead of the slowest seat, or of the fastest pace allowed. */
  horizon(confirmed: number, now: number): number {
    const gained = Math.max(0, now - this.#horizonAt) * this.#framesPerMs * this.#settings.fastestPace;
    this.#horizonAt = now;
    this.#horizon = Math.min(this.#horizon + gained, confirmed + this.#maxLead);
    return Math.floor(this.#horizon);
  }

  observe(runner: Runner, now: number): void {
    const ahead = runner.cursor - runner.lead - now * this.#framesPerMs;
    this.#best.set(runner, Math.max(ahead, this.#best.get(runner) ?? ahead));
  }

  /** A seat that comes in must jump to the watermark, which another's input delay can put well ahead of the present. */
  allowJumpTo(frame: number, now: number): void {
    const ahead = frame - now * this.#framesPerMs;
    this.#fronts = this.#fronts.map((front) => Math.max(front, ahead));
  }

  forget(runner: Runner): void {
    this.#best.delete(runner);
  }

  /**
   * Those that have outrun both the room's clock and another seat. The clock alone may lose time, and another seat
   * alone may be slow. Gains count from whoever was in front, so catching up is never speeding.
   */
  findSpeeding(now: number): Runner[] {
    const { fastestPace, fastSeconds } = this.#settings;
    if (Math.abs(now - this.#secondAt) < 1000 || this.#best.size === 0) return [];
    this.#secondAt = now;
    const best = [...this.#best];
    const hindmost = Math.min(...this.#best.values());
    const oldest = this.#fronts.slice(0, 1 - fastSeconds);
    const then = oldest.length > 0 ? Math.max(...oldest) : undefined;
    this.#fronts = [...this.#fronts, Math.max(...this.#best.values())].slice(-fastSeconds - QUIET_SECONDS);
    this.#best.clear();
    const limit = Math.max(MIN_GAIN_FRAMES, (fastestPace - 1) * fastSeconds * 1000 * this.#framesPerMs);
    const leaders = best.filter(([, ahead]) => ahead - hindmost >= limit / 2);
    const speeding = leaders.map(([runner]) => runner).filter((runner) => this.#suspects.includes(runner));
    this.#suspects = leaders.filter(([, ahead]) => ahead - (then ?? ahead) >= limit).map(([runner]) => runner);
    return speeding;
  }
}
