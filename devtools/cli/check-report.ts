import type { Problem } from "../../core/wire/messages.ts";
import { count } from "../count.ts";
import type { EngineVerdict } from "../engines/compare.ts";
import type { Finding } from "./scan.ts";

export type SyncVerdict =
  { ok: true; frames: number; matches: number; warnings: Problem[] } | ({ ok: false } & Problem);

export interface CheckReport {
  game: string;
  version: number;
  syncTest: SyncVerdict;
  scan: { files: string[]; findings: Finding[] };
  engines: EngineVerdict[];
}

const MARKS = { agrees: "ok", differs: "FAIL", unable: "skip", missing: "skip" };

export function formatCheck({ game, version, syncTest, scan, engines }: CheckReport, ok: boolean): string {
  const findings = scan.findings.map(({ file, line, column, message }) => `${file}:${line}:${column}  ${message}`);
  const excuse = "Mark a line that cannot affect the state with // rollroom-allow.";
  const rows = [
    syncTest.ok
      ? row(
          "ok",
          "sync test",
          `${count(syncTest.frames, "frame")} in ${count(syncTest.matches, "match", "matches")}, each rolled back`,
        )
      : row("FAIL", "sync test", syncTest.message),
    ...(syncTest.ok ? syncTest.warnings : []).map(({ message }) => row("warn", "sync test", message)),
    findings.length === 0
      ? row("ok", "source", `nothing found in ${count(scan.files.length, "file")}`)
      : row("FAIL", "source", [...findings, excuse].join("\n")),
    ...engines.map(({ engine, status, detail }) => row(MARKS[status], engine, detail)),
    ...(syncTest.ok ? [] : [row("skip", "engines", "they are compared once the sync test passes")]),
  ];
  return `${rows.join("\n")}\n\n${game} version ${version} ${ok ? "passed" : "failed"}.`;
}

export function row(mark: string, name: string, detail: string): string {
  const head = mark.padEnd(6) + name.padEnd(11);
  return head + detail.replaceAll("\n", `\n${" ".repeat(head.length)}`);
}
