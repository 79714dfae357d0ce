import { connect, direct } from "../../client-sdk/index.ts";
import { tallyGame, tallyStep } from "../support/games.ts";

// The page of test/browser/direct.test.ts.

const LOOPBACK = "127.0.0.1";
/** What the room sends is held this long, so that on any machine a direct input is the first to arrive. */
const ROOM_LATENCY_MS = 80;

const game = tallyGame({
  step(state, inputs, ctx) {
    tallyStep(state, inputs, ctx);
    if (ctx.commands.length > 0) ctx.end({ mix: state.mix });
  },
});

let latest: { connection: RTCPeerConnection; channel: RTCDataChannel };
let lost = false;

/** The real thing, but it offers no address other than loopback, and cannot reconnect once the channel is lost. */
window.RTCPeerConnection = class extends RTCPeerConnection {
  constructor(configuration) {
    super(configuration);
    this.addEventListener("icecandidate", (event) => {
      if (event.candidate?.address !== LOOPBACK) event.stopImmediatePropagation();
    });
  }

  async setRemoteDescription(description) {
    if (lost) throw new Error("The channel is lost for good.");
    await super.setRemoteDescription(description);
  }

  createDataChannel(label, options) {
    latest = { connection: this, channel: super.createDataChannel(label, options) };
    return latest.channel;
  }
};

class FarSocket extends WebSocket {
  addEventListener(type, listener) {
    super.addEventListener(
      type,
      type === "message" ? (event) => setTimeout(listener, ROOM_LATENCY_MS, event) : listener,
    );
  }
}

const client = await connect(game, { room: "direct", WebSocket: FarSocket, late: "wait", direct: direct() });
const troubles = [];
for (const event of ["error", "desync", "reset"]) client.on(event, () => troubles.push(event));
client.run({
  input: () => ({ move: (Math.floor(client.frame / 7) % 3) - 1, jump: client.frame % (9 + client.seat) < 4 }),
});

Object.assign(window, {
  client,
  troubles,
  path: () => client.stats.direct[1 - client.seat],
  describeChannel() {
    const { ordered, maxRetransmits } = latest.channel;
    const { local, remote } = latest.connection.sctp.transport.iceTransport.getSelectedCandidatePair();
    return { ordered, maxRetransmits, addresses: [local.address, remote.address] };
  },
  loseChannel() {
    lost = true;
    latest.channel.close();
  },
});
