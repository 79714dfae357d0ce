import { Session } from "../../client-sdk/session/session.ts";
import type { Game } from "../../core/game/game.ts";
import { NEW_MATCH } from "../../core/log/match.ts";
import type { RoomMessage, WireData } from "../../core/wire/messages.ts";
import { type DownRecord, downlink, uplink } from "../../core/wire/records.ts";
import { resolveSettings } from "../../room/settings.ts";
import { type Swarm, swarmGame } from "../swarm.ts";
import { type Contender, DEPTH, localInput, remoteInput } from "./script.ts";

const TICK_RATE = 60;
const SEGMENT_FRAMES = resolveSettings().segmentSeconds * TICK_RATE;

/** The real client with default settings, driven by `client.run` and fed the bytes that a room would send. */
export function rollroom(swarm: Swarm<unknown>, readsPrevious: boolean): Contender {
  const game = swarmGame(swarm) as Game;
  const sent: WireData[] = [];
  let time = 0;
  // Time is scripted, but each reading costs what it does on a page.
  const now = () => time + 0 * performance.now();
  const transport = { send: (data: WireData) => void sent.push(data), reconnect() {}, close() {}, wakeAt() {} };
  const session = new Session(game, { room: "bench", token: "bench", delay: 0, now }, transport);
  const { client } = session;
  session.opened();
  for (const message of opening(game)) session.receive(JSON.stringify(message));

  let bits = 0;
  let animate: FrameRequestCallback;
  globalThis.requestAnimationFrame = (callback) => {
    animate = callback;
    return 0;
  };
  client.run({
    input: () => ({ bits }),
    render(state, info) {
      if (readsPrevious && info.previous === state && client.frame > DEPTH) throw new Error("previous was not kept.");
    },
  });

  let arriving: Uint8Array;
  return {
    prepare(frame) {
      const heard = sent.splice(0).flatMap((data) => (typeof data === "string" ? [] : uplink.decode(data)));
      const records = news(frame - DEPTH);
      for (const record of heard) {
        if (record.type === "ping") records.push({ type: "pong", id: record.id });
        if (record.type === "vote") records.push({ ...record, type: "hash" });
      }
      arriving = downlink.encode(records);
      time = ((frame + 0.5) * 1000) / TICK_RATE;
    },
    tick(frame) {
      session.receive(arriving);
      bits = localInput(frame);
      animate(time);
    },
  };
}

function opening({ identity }: Game): RoomMessage[] {
  const members = [0, 1].map((seat) => ({ id: seat, seats: [seat], players: [], ready: true, online: true }));
  const header = {
    game: identity,
    seed: 1,
    roster: [{ seat: 0 }, { seat: 1 }],
    hashEvery: TICK_RATE,
    ...NEW_MATCH,
  };
  return [
    { type: "welcome", epoch: 1, member: 0, seats: [0], maxRollback: 36, lastCommand: 0, lastMove: 0, lastRequest: 0 },
    { type: "room", room: { phase: "playing", round: 1, late: "fill", members, quietMs: 100 } },
    { type: "begin", match: 1, header, from: 0, resumed: false, startsIn: 0 },
    { type: "live" },
  ];
}

function news(frame: number): DownRecord[] {
  if (frame < 0) return [];
  const records: DownRecord[] = [
    { type: "inputs", seat: 0, from: frame, runs: [1, localInput(frame)] },
    { type: "inputs", seat: 1, from: frame, runs: [1, remoteInput(frame)] },
    { type: "confirm", frame: frame + 1 },
  ];
  if (frame % SEGMENT_FRAMES === 0) records.push({ type: "durable", frame });
  return records;
}
