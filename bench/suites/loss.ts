import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { CASES, type Case, type Figures, gameFor, inputsFor, SECONDS, Tally } from "../loss/cases.ts";
import type { Results } from "../loss/over-tcp.ts";
import { atLeast, atMost, type Row, type Suite } from "../row.ts";
import { type Script, scriptsFrom } from "../scripts.ts";

const NAMESPACE = ["--map-root-user", "--net"];
const TARGETS: Record<string, Partial<Figures>> = {
  "No loss": { messages: 20 },
  "3% loss": { depth: 4, deep: 2, filled: 0 },
  "3% loss, 8 players": { filled: 0 },
};
const MEASURES = {
  depth: ["99th percentile of rollback depth", "frames"],
  deep: ["rollbacks past 7 frames", "a player-minute"],
  pausedMs: ["paused", "ms a player-minute"],
  filled: ["filled", "frames a minute"],
  messages: ["up from a player", "messages/s"],
};

function simulateCase(given: Case, scripts: Script[]): Figures {
  const { network, netcode, oneSocket } = given;
  const tally = new Tally();
  const clients = inputsFor(given, scripts).flatMap((inputs, seed) => {
    const players = inputs.map((input) => ({ ...network, ...netcode, oneSocket, input, taps: [tally] }));
    const simulation = new Simulation(gameFor(given), { players, seed, verifyEvery: 0 });
    simulation.runUntil(() => simulation.players[0].client.frame > 0, 20_000);
    simulation.run(1000 * SECONDS);
    return simulation.players.map(({ client }) => client);
  });
  return tally.figuresOf(clients);
}

async function playOverTcp(traces: string | undefined): Promise<Results | undefined> {
  const probe = spawnSync("unshare", [...NAMESPACE, "sh", "-c", "ip -V && perl -v && : <>/dev/net/tun"]);
  if (probe.status !== 0) {
    const reason = probe.error?.message ?? String(probe.stderr).trim();
    console.error(`Skipped real TCP, which needs Linux's user namespaces, /dev/net/tun, ip and perl: ${reason}`);
    return undefined;
  }
  const script = fileURLToPath(new URL("over-tcp.js", import.meta.url));
  const child = spawn("unshare", [...NAMESPACE, process.execPath, script, ...(traces ? [traces] : [])], {
    stdio: ["ignore", "inherit", "inherit", "ipc"],
    // Local workerd has one thread, so every room would wait while one writes to a disk.
    env: { ...process.env, TMPDIR: "/dev/shm" },
  });
  let results: Results | undefined;
  child.on("message", (message) => {
    results = message as Results;
  });
  await once(child, "close");
  if (!results) throw new Error("The matches over real TCP did not finish.");
  return results;
}

function rowsOf({ name, netcode }: Case, figures: Figures, where: string): Row[] {
  if (figures.lost > 0) throw new Error(`${figures.lost} clients were lost with ${name}, ${where}.`);
  const ignored = netcode.maxRollback === 0 ? ["depth", "deep"] : ["pausedMs"];
  const measures = Object.entries(MEASURES).filter(([key]) => !ignored.includes(key));
  return measures.map(([key, [measure, unit]]) => {
    const row = { name: `${name}, ${where}: ${measure}`, value: figures[key as keyof Figures], unit };
    const target = TARGETS[name]?.[key as keyof Figures];
    return target === undefined ? row : atMost(target, row);
  });
}

function pageRows(page: Results["pages"][number], index: number): Row[] {
  const row = (name: string, value: number) => ({
    name: `Chromium page ${index + 1}, 3% loss: ${name}`,
    value,
    unit: "",
  });
  return [
    atLeast(1500, row("frames confirmed", page.frames)),
    atLeast(1, row("extra sockets", page.mostExtraSockets)),
    atLeast(1, row("stalls hidden", page.hiddenStalls)),
    atMost(0, row("desyncs", page.desyncs)),
  ];
}

/** The same matches over the kernel's TCP and in the simulator, so that each checks the other. */
export const loss: Suite = async ({ traces }) => {
  const { scripts } = scriptsFrom(traces);
  const real = await playOverTcp(traces);
  return [
    ...CASES.flatMap((given, index) => [
      ...(real ? rowsOf(given, real.cases[index], "real TCP") : []),
      ...rowsOf(given, simulateCase(given, scripts), "simulated"),
    ]),
    ...(real?.pages.flatMap(pageRows) ?? []),
  ];
};
