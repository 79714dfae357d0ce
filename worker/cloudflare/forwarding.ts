import { CLAIM_PATH, type Destination, FOLLOWS, FORWARDED, roomStub } from "./call-room.ts";
import type { RoomBindings } from "./config.ts";
import { callerOf, chargeCreation } from "./creation-limit.ts";
import type { ServerSettings } from "./server-settings.ts";
import { roomStorage } from "./storage.ts";

const KEY = "forwarding";
/** Time enough for a client to follow a redirect, or to use the code that it claimed, and to say hello. */
const GRACE_MS = 120_000;
const REVIEW_MS = 24 * 3_600_000;
const MAX_KNOWN_CALLERS = 256;

interface Stored {
  destination: Destination;
  /** For a short code: the users and addresses that have found it, and may come back however often they guess. */
  known?: string[];
}

/**
 * Makes the object that a code names point to the one that holds its room.
 *
 * Any request places an object for good, even one for the status of a room that does not exist. So a room gets an
 * object with a random name, which only a player's socket can be the first to reach. A room that the first release
 * stored stays in the object that its code names.
 */
export class Forwarding {
  readonly #storage: DurableObjectStorage;
  readonly #env: RoomBindings;
  #usedAt = 0;

  constructor(storage: DurableObjectStorage, env: RoomBindings) {
    this.#storage = storage;
    this.#env = env;
  }

  get isActive(): boolean {
    return this.#stored !== undefined;
  }

  async begin(key: string, { jurisdiction }: ServerSettings, isShort: boolean): Promise<void> {
    const destination = { name: `${key}/${crypto.randomUUID()}`, jurisdiction };
    const stored: Stored = { destination, known: isShort ? [] : undefined };
    await Promise.all([this.#storage.setAlarm(Date.now() + GRACE_MS), this.#storage.put(KEY, stored)]);
  }

  async answer(request: Request, settings: ServerSettings): Promise<Response> {
    const { destination, known } = this.#stored as Stored;
    const caller = callerOf(request);
    const claims = new URL(request.url).pathname === CLAIM_PATH;
    if (request.headers.has("Upgrade")) this.#usedAt = Date.now();
    if (caller && known && !known.includes(caller)) {
      // A right guess must be refused like a wrong one, or the limit would not slow guessing down.
      if (!claims) await chargeCreation(this.#env, caller, settings, 0);
      const latest = this.#stored?.known ?? known;
      this.#storage.kv.put(KEY, { destination, known: [...latest, caller].slice(-MAX_KNOWN_CALLERS) });
    }
    if (claims) return new Response(null, { status: 201 });
    if (request.headers.has(FOLLOWS)) return Response.json(destination, { status: FORWARDED });
    return roomStub(this.#env, destination, settings.locationHint).fetch(request);
  }

  /** The alarm's work: it frees the code if the room has gone, or never came to be. */
  async review(): Promise<void> {
    // This comes first, so that there is another review even if this one fails.
    await this.#storage.setAlarm(Date.now() + REVIEW_MS);
    const { status, body } = await roomStub(this.#env, (this.#stored as Stored).destination).fetch(
      "https://room/status",
    );
    await body?.cancel();
    if (status === 404 && Date.now() - this.#usedAt >= GRACE_MS / 2) roomStorage(this.#storage).clear();
  }

  get #stored(): Stored | undefined {
    return this.#storage.kv.get<Stored>(KEY);
  }
}
