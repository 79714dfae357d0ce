// As much of the peers as the benchmark uses, so that the project type-checks before they are installed.

declare module "rollback-netcode" {
  export interface Game {
    serialize(): Uint8Array;
    deserialize(bytes: Uint8Array): void;
    step(inputs: Map<string, Uint8Array>): void;
    hash(): number;
  }
  export interface TransportAdapter {
    localPeerId: string;
    connectedPeers: ReadonlySet<string>;
    connect(peer: string): Promise<void>;
    disconnect(peer: string): void;
    disconnectAll(): void;
    send(peer: string, message: Uint8Array): void;
    broadcast(message: Uint8Array): void;
    onMessage: ((peer: string, message: Uint8Array) => void) | null;
    onConnect: ((peer: string) => void) | null;
    onDisconnect: ((peer: string) => void) | null;
  }
  export function createSession(options: { game: Game; transport: TransportAdapter }): {
    createRoom(): Promise<string>;
    joinRoom(room: string, host: string): Promise<void>;
    start(): void;
    tick(input: Uint8Array): void;
  };
}

declare module "netplayjs/src/types" {
  export class NetplayInput {}
  export class NetplayState {}
  export class NetplayPlayer {
    constructor(id: number, isLocal: boolean, isHost: boolean);
  }
}

declare module "netplayjs/src/netcode/rollback" {
  import type { NetplayInput, NetplayPlayer, NetplayState } from "netplayjs/src/types";
  export class RollbackNetcode {
    constructor(
      isHost: boolean,
      state: NetplayState,
      players: NetplayPlayer[],
      initialInputs: Map<NetplayPlayer, NetplayInput>,
      maxPredictedFrames: number,
      pingMeasure: unknown,
      timestep: number,
      pollInput: () => NetplayInput,
      broadcastInput: () => void,
      broadcastState: () => void,
    );
    onRemoteInput(frame: number, player: NetplayPlayer, input: NetplayInput): void;
    tick(): void;
  }
}
