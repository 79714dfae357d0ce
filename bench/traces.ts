import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { button, defineGame, json, RollroomError, type Types } from "../client-sdk/index.ts";
import { messageOf } from "../core/errors.ts";

/** In the order of a trace's bits. */
export const BUTTONS = ["left", "right", "up", "down", "attack", "special", "jump", "shield", "grab"] as const;

export interface TracePlayer {
  /** One person, across games. */
  id: string;
  character: number;
  /** One for each frame, with a bit for each of `BUTTONS`. */
  inputs: Uint16Array;
}

export interface Trace {
  name: string;
  /** The repository whose contributors played and published the game. */
  source: string;
  frames: number;
  players: TracePlayer[];
}

type Button = (typeof BUTTONS)[number];
const byButton = <Value>(make: (bit: number) => Value) =>
  Object.fromEntries(BUTTONS.map((name, bit) => [name, make(bit)])) as Record<Button, Value>;

/** A game with the traces' controls and next to no rules, so that what is measured is the netcode. */
export const traceGame = defineGame({
  name: "traces",
  version: 1,
  seats: { min: 2, max: 2 },
  input: byButton(() => button()),
  player: json<{ id: string; character: number }>(),
  init: (ctx) => ({ mix: ctx.seats.map(() => 0) }),
  step(state, inputs) {
    for (const [seat, input] of inputs.entries()) state.mix[seat] = (state.mix[seat] * 31 + toBits(input)) % 1_000_003;
  },
});

export type TraceInput = Types<typeof traceGame>["input"];

const INPUTS = Array.from({ length: 2 ** BUTTONS.length }, (_, bits) => byButton((bit) => ((bits >> bit) & 1) === 1));

/** What the player held on a frame. Past the end of the trace, nothing. */
export function inputAt({ inputs }: TracePlayer, frame: number): Readonly<TraceInput> {
  return INPUTS[inputs[frame] ?? 0];
}

function toBits(input: TraceInput): number {
  return BUTTONS.reduce((bits, name, bit) => (input[name] ? bits | (1 << bit) : bits), 0);
}

const upTo = (max: number) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(max));
const TraceFile = v.object({
  source: v.string(),
  fps: v.literal(60),
  players: v.pipe(
    v.array(
      v.object({ id: v.string(), character: v.number(), runs: v.array(v.tuple([upTo(INPUTS.length - 1), upTo(1e6)])) }),
    ),
    v.length(2),
  ),
});

/** Reads a folder of recorded two-player games, one JSON file each, in the order of their names. */
export function loadTraces(dir: string): Trace[] {
  try {
    const files = readdirSync(dir).filter((file) => file.endsWith(".json"));
    if (files.length === 0) throw new Error("it has no .json files");
    return files.sort().map((file) => readTrace(dir, file));
  } catch (cause) {
    const message = `--traces must name a folder of traces, and ${dir} is not one: ${messageOf(cause)}.`;
    throw new RollroomError("bad_option", message, { cause });
  }
}

function readTrace(dir: string, file: string): Trace {
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), TraceFile), readFileSync(join(dir, file), "utf8"));
  if (!parsed.success) throw new Error(`${file}: ${parsed.issues[0].message}`);
  const players = parsed.output.players.map(({ id, character, runs }) => ({
    id,
    character,
    inputs: Uint16Array.from(runs.flatMap(([input, frames]) => Array<number>(frames).fill(input))),
  }));
  const frames = Math.min(...players.map(({ inputs }) => inputs.length));
  return { name: file.replace(/\.json$/, ""), source: parsed.output.source, frames, players };
}
