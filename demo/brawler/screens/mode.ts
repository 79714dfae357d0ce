import type { Controls, LocalClient } from "rollroom";
import type { Input } from "../rules/index.ts";

/** All that differs between the ways to play. */
export interface Mode {
  kind: "online" | "watch" | "bot" | "couch";
  /** One for each local seat. Touch controls go over `stage`. */
  controls(stage: HTMLElement): Controls<Input>[];
  /** What brings a friend to an online match. */
  link?: string;
  /** How far a running fight had got when this page came to it. */
  joinedAt?: number;
  /** A watcher who asked to fight, and came too late for this one. */
  waitsForSeat?: boolean;
  /** A match with no network can stop its own clock, and has its replay at hand. */
  offline?: Pick<LocalClient, "pause" | "resume" | "replay">;
}
