import { createSession, type Game, type TransportAdapter } from "rollback-netcode";
import { type Entity, pushOf, type Swarm } from "../swarm.ts";
import { type Contender, DEPTH, localInput, remoteInput } from "../tick/script.ts";

const ENTITY_BYTES = 56;

/** Serialised by hand through a DataView, as its README shows. It hashes at every save, so its hash here is free. */
function handWritten(swarm: Swarm<{ entities: Entity[] }>): Game {
  const state = swarm.init();
  return {
    serialize() {
      const view = new DataView(new ArrayBuffer(state.entities.length * ENTITY_BYTES));
      let at = 0;
      for (const entity of state.entities) {
        view.setFloat64(at, entity.x, true);
        view.setFloat64(at + 8, entity.y, true);
        view.setFloat64(at + 16, entity.vx, true);
        view.setFloat64(at + 24, entity.vy, true);
        view.setFloat64(at + 32, entity.angle, true);
        view.setFloat64(at + 40, entity.spin, true);
        view.setInt32(at + 48, entity.health, true);
        view.setInt32(at + 52, entity.timer, true);
        at += ENTITY_BYTES;
      }
      return new Uint8Array(view.buffer);
    },
    deserialize(bytes) {
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
      let at = 0;
      for (const entity of state.entities) {
        entity.x = view.getFloat64(at, true);
        entity.y = view.getFloat64(at + 8, true);
        entity.vx = view.getFloat64(at + 16, true);
        entity.vy = view.getFloat64(at + 24, true);
        entity.angle = view.getFloat64(at + 32, true);
        entity.spin = view.getFloat64(at + 40, true);
        entity.health = view.getInt32(at + 48, true);
        entity.timer = view.getInt32(at + 52, true);
        at += ENTITY_BYTES;
      }
    },
    step: (inputs) => swarm.step(state, pushOf(inputs.get("host")?.[0] ?? 0, inputs.get("guest")?.[0] ?? 0)),
    hash: () => 0,
  };
}

/** What is sent waits in `outbox` until it is delivered. */
function fakeTransport(self: string, other: string) {
  const outbox: Uint8Array[] = [];
  const transport: TransportAdapter = {
    localPeerId: self,
    connectedPeers: new Set([other]),
    async connect() {},
    disconnect() {},
    disconnectAll() {},
    send: (_peer, message) => void outbox.push(message),
    broadcast: (message) => void outbox.push(message),
    onMessage: null,
    onConnect: null,
    onDisconnect: null,
  };
  const deliver = (messages: Uint8Array[]) => {
    for (const message of messages.splice(0)) transport.onMessage?.(other, message);
  };
  return { transport, outbox, deliver };
}

/** The host is timed. The guest runs an empty game, and is kept behind it. */
export async function rollbackNetcode(swarm: Swarm<{ entities: Entity[] }>): Promise<Contender> {
  const [near, far] = [fakeTransport("host", "guest"), fakeTransport("guest", "host")];
  const empty: Game = { serialize: () => new Uint8Array(), deserialize() {}, step() {}, hash: () => 0 };
  const host = createSession({ game: handWritten(swarm), transport: near.transport });
  const guest = createSession({ game: empty, transport: far.transport });
  await guest.joinRoom(await host.createRoom(), "host");
  near.deliver(far.outbox);
  far.deliver(near.outbox);
  host.start();
  return {
    prepare(frame) {
      far.deliver(near.outbox);
      if (frame >= DEPTH) guest.tick(Uint8Array.of(remoteInput(frame - DEPTH)));
    },
    tick(frame) {
      near.deliver(far.outbox);
      host.tick(Uint8Array.of(localInput(frame)));
    },
  };
}
