import type { StatsRow } from "../shapes.ts";
import { get } from "./api.ts";
import { chart } from "./chart.ts";
import { type Child, empty, h, refresh, tile } from "./dom.ts";
import { ENDINGS } from "./matches.ts";
import { BILL, BY_VERSION, type Counts, count, DESYNCS, MATCHES, type Measure, ONE_SIDED, total } from "./measures.ts";

const HOUR_MS = 3_600_000;
const PERIODS = { 2: "Two days, by the hour", 30: "30 days", 90: "90 days" };

const chosen = { days: "2", subject: "" };

const versionOf = ({ game, version }: StatsRow) => `${game} v${version}`;

function menu(label: string, name: keyof typeof chosen, choices: [string, string][]): HTMLElement {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === chosen[name] }, text));
  const select = h("select", { ariaLabel: label }, ...options);
  select.onchange = () => {
    chosen[name] = select.value;
    refresh();
  };
  return select;
}

export async function trendsScreen(): Promise<Child[]> {
  const all = await get<StatsRow[]>("stats", { days: chosen.days });
  const subjects = [...new Set(all.flatMap((row) => [row.game, versionOf(row)]))].sort();
  if (!subjects.includes(chosen.subject)) chosen.subject = "";
  const rows = all.filter((row) => ["", row.game, versionOf(row)].includes(chosen.subject));
  const menus = h(
    "div",
    "row",
    menu("Game", "subject", [["", "All games"], ...subjects.map((name): [string, string] => [name, name])]),
    menu("Period", "days", Object.entries(PERIODS)),
  );
  if (rows.length === 0) return [menus, empty("No match has ended in this period.")];

  const sums = total(rows);
  const tiles = [MATCHES, DESYNCS, ONE_SIDED, BILL].map(({ title, value, format }) => {
    const figure = value(sums);
    return tile(figure === null ? "–" : format(figure), title);
  });
  const note = "The bill is at Cloudflare's list prices, before your plan's allowance and its $5 a month.";
  return [menus, h("div", "tiles", ...tiles), h("div", "charts", ...charts(rows)), h("p", "muted", note)];
}

function charts(rows: StatsRow[]): HTMLElement[] {
  const days = Number(chosen.days);
  const step = days > 2 ? 24 * HOUR_MS : HOUR_MS;
  const last = Math.max(Date.now(), rows[0].hour);
  const length = (days * 24 * HOUR_MS) / step + 1;
  const times = Array.from({ length }, (_, index) => last - (last % step) - (length - 1 - index) * step);
  const overTime = (some: StatsRow[]) =>
    times.map((time) => total(some.filter(({ hour }) => hour - (hour % step) === time)));
  const line = (label: string, { value }: Measure, sums: Counts[]) => ({ label, values: sums.map(value) });

  const versions = [...new Set(rows.map(versionOf))].sort();
  const byVersion = versions.map((name) => overTime(rows.filter((row) => versionOf(row) === name)));
  const versionChart = (measure: Measure) =>
    chart(
      measure,
      times,
      versions.map((name, index) => line(name, measure, byVersion[index])),
    );
  const together = overTime(rows);
  const endings = Object.entries(ENDINGS).map(([reason, label]) =>
    line(label, count(label, `ended ${reason}`), together),
  );
  return [
    versionChart(MATCHES),
    chart({ ...MATCHES, title: "How they ended" }, times, endings),
    ...BY_VERSION.map(versionChart),
  ];
}
