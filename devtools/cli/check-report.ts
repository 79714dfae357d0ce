import type { Problem } from "../../core/wire/messages.ts";
import { count } from "../count.ts";
import type { EngineVerdict } from "../engines/compare.ts";
import type { Finding } from "./scan.ts";

export type SyncVerdict =
  { ok: true; frames: number; matches: number; ended: number; warnings: Problem[] } | ({ ok: false } & Problem);

export interface CheckReport {
  game: string;
  version: number;
  syncTest: SyncVerdict;
  /** Whether `setup` and the rules keep to what a server may do. */
  referee: { ok: boolean; message?: string };
  scan: { files: string[]; findings: Finding[] };
  engines: EngineVerdict[];
}

const MARKS = { agrees: "ok", differs: "FAIL", unable: "skip", missing: "skip" };

export function formatCheck({ game, version, syncTest, referee, scan, engines }: CheckReport, ok: boolean): string {
  const findings = scan.findings.map(formatFinding);
  const excuse = "Mark a line that cannot affect the state with // rollroom-allow.";
  const rows = [
    syncTest.ok
      ? row(
          "ok",
          "sync test",
          `${count(syncTest.frames, "frame")} in ${count(syncTest.matches, "match", "matches")}, each rolled back`,
        )
      : row("FAIL", "sync test", syncTest.message),
    ...(syncTest.ok && syncTest.ended === 0
      ? [row("note", "sync test", "no match ended, so that code was not run. Raise --frames, or give a --script")]
      : []),
    ...(syncTest.ok ? syncTest.warnings : []).map(({ message }) => row("warn", "sync test", message)),
    ...(referee.message ? [row("FAIL", "referee", referee.message)] : []),
    findings.length === 0
      ? row("ok", "source", `nothing found in ${count(scan.files.length, "file")}`)
      : row("FAIL", "source", [...findings, excuse].join("\n")),
    ...engines.map(({ engine, status, detail }) => row(MARKS[status], engine, detail)),
    ...(syncTest.ok ? [] : [row("skip", "engines", "they are compared once the sync test passes")]),
  ];
  return `${rows.join("\n")}\n\n${game} version ${version} ${ok ? "passed" : "failed"}.`;
}

/** For a file that did not load. Lines with the same fault are listed together, as one job. */
export function formatWorkAhead(problem: string, findings: Finding[]): string {
  const jobs = [...new Set(findings.map(({ message }) => message))].map((message) => {
    const places = findings.filter((finding) => finding.message === message).map(({ file, line }) => `${file}:${line}`);
    return row("todo", "source", `${message}\n  ${[...new Set(places)].join(" ")}`);
  });
  const closing = "Only what moves into the rules has to change. Drawing and sound may stay as they are.";
  return `${[row("FAIL", "load", problem), ...jobs].join("\n")}\n\n${closing}`;
}

const formatFinding = ({ file, line, column, message }: Finding) => `${file}:${line}:${column}  ${message}`;

export function row(mark: string, name: string, detail: string): string {
  const head = mark.padEnd(6) + name.padEnd(11);
  return head + detail.replaceAll("\n", `\n${" ".repeat(head.length)}`);
}
