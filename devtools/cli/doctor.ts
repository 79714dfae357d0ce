import { withScheme } from "../../client-sdk/server-address.ts";
import { RollroomError, requireInteger } from "../../core/errors.ts";
import { count } from "../count.ts";
import { type Examination, examine } from "../doctor/examine.ts";
import { defineCommand, integerFlag } from "./command.ts";

export const doctor = defineCommand({
  summary: "Play two short matches on a server of your own, and report what is wrong with it and the cure",
  operands: ["URL"],
  flags: {
    seconds: { value: "N", help: "How long the tick match lasts, from 1 to 120 (20)" },
    timeout: { value: "N", help: "Seconds to wait for any one answer, from 1 to 120 (15)" },
    auth: { value: "TEXT", help: "Given to the server's authorize hook" },
    origin: { value: "URL", help: "Where the game's page is, if on another site" },
  },
  async run({ operands: [url], flags, progress }) {
    const seconds = requireInteger("bad_option", "--seconds", integerFlag("seconds", flags.seconds) ?? 20, 1, 120);
    const timeout = requireInteger("bad_option", "--timeout", integerFlag("timeout", flags.timeout) ?? 15, 1, 120);
    const origin = flags.origin === undefined ? undefined : originOf(flags.origin);
    const report = await examine({ url, auth: flags.auth, origin, patienceMs: 1000 * timeout }, seconds, progress);
    return { ok: report.findings.length === 0, data: report, text: format(report) };
  },
});

/** People paste the address of a page, and a browser would send only its origin. */
function originOf(pasted: string): string {
  const address = withScheme(pasted);
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url?.host) return `${url.protocol}//${url.host}`;
  throw new RollroomError("bad_option", `--origin must look like https://my-game.example, not "${pasted}".`);
}

function format({ ticks, turns, findings }: Examination): string {
  const ms = (time: number) => `${time.toFixed(1)} ms`;
  const lines: string[] = [];
  if (ticks) {
    const { writeStall, writes, clockRate } = ticks;
    lines.push(
      `Round trip      ${ms(ticks.roundTrip)}`,
      `Jitter          ${ms(ticks.jitter)}`,
      `Packet loss     ${ticks.stalls + ticks.hiddenStalls === 0 ? "no sign of it" : `${count(ticks.stalls, "ping")} held up, and ${count(ticks.hiddenStalls, "stall")} hidden by extra sockets`}`,
      `Stall at writes ${writeStall === undefined ? "unknown: too few writes, so raise --seconds" : `${ms(writeStall)}, over ${writes} writes`}`,
      `Room's clock    ${clockRate === undefined ? "unknown: the room's status is closed, or the server is older" : `${(100 * clockRate).toFixed(1)}% of true time`}`,
    );
  }
  if (turns) lines.push(`A stored move   ${ms(turns.move)}`, `Its replay      ${turns.replay}`);
  const verdicts = findings.map(({ problem, cure }) => `${problem}\n  Cure: ${cure}`);
  return [lines.join("\n"), ...(findings.length > 0 ? verdicts : ["Nothing is wrong."])].join("\n\n").trim();
}
