import { RollroomError } from "../../../core/errors.ts";
import type { ClientMessage, RoomView } from "../../../core/wire/messages.ts";
import type { Link } from "../link.ts";

type Setting = Extract<ClientMessage, { type: "ready" | "player" | "options" }>;

/**
 * The values that this client has set since the last match began. The room does not acknowledge them, and a socket
 * can die with any of them on the way, so the last value of each is sent again on every new socket.
 */
export class LobbySettings {
  readonly #link: Link;
  readonly #latest = new Map<string, Setting>();
  #room: RoomView | undefined;
  #resendDue = false;

  constructor(link: Link) {
    this.#link = link;
  }

  /** The data that this client last set under a key, which the room may not have echoed yet, or else the room's. */
  latest(key: string, inRoom: unknown): unknown {
    const setting = this.#latest.get(key);
    return structuredClone((setting && "data" in setting ? setting.data : inRoom) ?? {});
  }

  set(setting: Setting): void {
    if (this.#room?.phase === "playing") {
      throw new RollroomError("not_allowed", "The match has started. Change that after it, or send a command.");
    }
    const key = setting.type + ("index" in setting ? setting.index : "");
    this.#latest.set(key, setting);
    this.#link.request(setting, key);
  }

  /** The resend waits for the room's view, which says whether a match has used these values meanwhile. */
  welcome(): void {
    this.#resendDue = true;
  }

  receive(room: RoomView, isHost: boolean): void {
    if (!isHost) this.#latest.delete("options");
    // A whole match can go by while this client is offline, and it may have seen that match's round being loaded.
    const isNewEnd = room.phase === "ended" && (this.#room?.phase !== "ended" || room.round !== this.#room.round);
    if (room.phase === "playing" || isNewEnd) this.#latest.clear();
    this.#room = room;
    if (this.#resendDue) for (const [key, setting] of this.#latest) this.#link.request(setting, key);
    this.#resendDue = false;
  }
}
