import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import type { Client } from "../../client-sdk/client.ts";
import { connect } from "../../client-sdk/connect.ts";
import { headersOf, serverUrl } from "../../client-sdk/server-address.ts";
import { RollroomError } from "../../core/errors.ts";
import type { Game, GameTypes } from "../../core/game/game.ts";
import { isOutage } from "../../core/wire/outages.ts";
import { mintRoomCode, roomKey } from "../../core/wire/room-code.ts";
import type { Socket } from "../load/stopwatch.ts";

/** The server that is examined, and how a player would come to it. */
export interface Patient {
  url: string;
  auth?: string;
  /** The origin of the game's page, if that is another site. */
  origin?: string;
  /** How long any one step may take. */
  patienceMs: number;
}

/** One new room on the server, and the doctor's two players in it. */
export class Visit<T extends GameTypes> {
  readonly clients: Client<T>[] = [];
  readonly #patient: Patient;
  readonly #game: Game<T>;
  readonly #room = mintRoomCode();
  /** It closes no client, and would otherwise pass for a socket that cannot get through. */
  #outage: RollroomError | undefined;

  constructor(patient: Patient, game: Game<T>) {
    this.#patient = patient;
    this.#game = game;
  }

  /** Requests one of the room's routes. A redirect is an answer, and is not followed. */
  async get(route = ""): Promise<Response> {
    const { url, auth, origin, patienceMs } = this.#patient;
    const address = serverUrl(url, `rooms/${roomKey(this.#room)}${route}`, "http");
    const headers = { ...(await headersOf({ auth })), ...(origin && { Origin: origin }) };
    return fetch(address, { headers, redirect: "manual", signal: AbortSignal.timeout(patienceMs) });
  }

  /** Resolves once both are playing. */
  async begin(socketFor: (seat: number) => Socket = () => WebSocket): Promise<void> {
    const { url, auth, origin, patienceMs: connectTimeout } = this.#patient;
    for (const seat of [0, 1]) {
      class SocketWithOrigin extends socketFor(seat) {
        constructor(address: string, protocols: string[]) {
          super(address, protocols, { origin });
        }
      }
      const options = { url, auth, room: this.#room, delay: 0, connectTimeout, WebSocket: SocketWithOrigin };
      const client = await connect(this.#game, options);
      // `until` finds the error of a client that has closed.
      client.on("error", (error) => {
        if (isOutage(error.code)) this.#outage = error;
      });
      this.clients.push(client);
    }
    await this.until("the match to start", () => this.clients.every(({ status }) => status === "playing"));
  }

  /** Throws a player's error if it closes or meets an outage first, or `unreachable` if it takes too long. */
  async until(what: string, condition: () => unknown, extraMs = 0): Promise<void> {
    for (const giveUpAt = Date.now() + this.#patient.patienceMs + extraMs; ; await sleep(2)) {
      for (const client of this.clients) if (client.status === "closed") throw client.getSnapshot().error;
      if (this.#outage) throw this.#outage;
      if (condition()) return;
      if (Date.now() > giveUpAt) throw new RollroomError("unreachable", `The doctor gave up waiting for ${what}.`);
    }
  }

  leave(): void {
    for (const client of this.clients) client.leave();
  }
}
