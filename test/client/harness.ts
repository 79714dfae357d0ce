import { vi } from "vitest";
import { connect } from "../../client-sdk/index.ts";
import { Path } from "../../devtools/simulator/network.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { socketPair } from "../../devtools/simulator/socket.ts";
import { tally } from "../support/games.ts";
import { NEAR } from "../support/netcode.ts";

/** The real `connect`, on a WebSocket class that leads to a simulated room. */
export function harness(game = tally, players = [NEAR]) {
  const simulation = new Simulation(game, { players });
  const { timeline, random } = simulation.stage;
  const sockets = [];
  /** What becomes of the next sockets: "hang", "fail", "throw", the reason of a close on opening, or a connection. */
  const fates = [];
  /** The same, for all sockets after those. */
  /** What the page's sockets go over. It may be changed at any time. */
  const network = { ...NEAR };
  const server = { fate: undefined, openMs: 50 };

  class WebSocket extends EventTarget {
    readyState = 0;

    constructor(url, protocols) {
      super();
      const [near, far] = socketPair(new Path(timeline, random, network));
      const fate = fates.shift() ?? server.fate;
      Object.assign(this, { url, protocols, near, openedAt: Date.now() });
      sockets.push(this);
      if (fate === "throw") throw new Error("The page may not open this socket.");
      near.listener = {
        message: (data) => this.dispatchEvent(new MessageEvent("message", { data: data.buffer ?? data })),
        close: () => this.#enter(3, "close"),
      };
      if (!fate)
        timeline.after(server.openMs, () => near.closed || (simulation.room.accept(far) && this.#enter(1, "open")));
      else if (fate !== "hang") setTimeout(() => this.#turnAway(fate), 10);
    }

    send(data) {
      this.near.send(data);
    }

    close() {
      this.readyState = 2;
      this.near.close();
    }

    #turnAway(fate) {
      if (fate !== "fail") this.#enter(1, "open");
      this.#enter(3, "close", fate === "fail" ? "" : fate);
    }

    #enter(readyState, event, reason = "") {
      this.readyState = readyState;
      this.dispatchEvent(Object.assign(new Event(event), { reason }));
    }
  }

  async function run(ms) {
    for (let passed = 0; passed < ms; passed += 10) {
      simulation.run(10);
      await vi.advanceTimersByTimeAsync(10);
    }
  }

  /** Gives the client, or the error. */
  async function join(options = {}, ms = 300, asGame = game) {
    const attempt = connect(asGame, { url: "https://game.example", WebSocket, now: () => simulation.now, ...options });
    const settled = attempt.catch((error) => error);
    await run(ms);
    return settled;
  }
  return { simulation, sockets, fates, server, network, WebSocket, run, join };
}
