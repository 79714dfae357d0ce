import { type Choice, field, h, select, setText } from "../../site/dom.ts";
import { watch } from "../../site/slot.ts";
import type { BrawlerClient } from "../client.ts";
import { brawler, type Options, STAGE_IDS, STAGES } from "../rules/index.ts";
import type { Mode } from "./mode.ts";

const STAGE_CHOICES = STAGE_IDS.map((id) => ({ value: id, label: STAGES[id].name }));
const LIFE_CHOICES = [1, 2, 3, 5].map((value) => ({ value, label: String(value) }));
const TIME_CHOICES = [1, 2, 3, 5].map((minutes) => ({ value: minutes * 60, label: `${minutes} min` }));

export function describeOptions({ stage, stocks, seconds }: Options): string {
  const time = seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`;
  return `${STAGES[stage].name} · ${stocks} ${stocks === 1 ? "life" : "lives"} · ${time}`;
}

/** The host chooses these, and everyone sees them. */
export function matchOptions(client: BrawlerClient, { kind }: Mode, signal: AbortSignal): HTMLElement {
  function option<Key extends keyof Options>(label: string, key: Key, choices: Choice<Options[Key]>[]) {
    const control = select(choices, (value) => client.setOptions({ ...client.getSnapshot().options, [key]: value }));
    watch(client, signal, ({ options, isHost }) => {
      control.value = String(options?.[key]);
      control.disabled = !isHost;
    });
    return field(label, control);
  }

  const owner = h("p", "muted");
  const delay = h("p", "delay");
  watch(client, signal, ({ isHost, seats }) => {
    const others = seats.some(({ host }) => host) ? "The host chooses these." : "These are fixed in a quick match.";
    const frames = client.settings.delay;
    const milliseconds = Math.round((frames * 1000) / brawler.identity.tickRate);
    setText(owner, isHost ? "You are the host, so you choose." : others);
    setText(delay, `Your input delay: ${frames} ${frames === 1 ? "frame" : "frames"} (${milliseconds} ms)`);
  });
  return h(
    "section",
    "panel stack",
    h("h2", {}, "Match"),
    option("Stage", "stage", STAGE_CHOICES),
    h("div", "row", option("Lives", "stocks", LIFE_CHOICES), option("Time", "seconds", TIME_CHOICES)),
    kind === "online" && h("div", {}, owner, delay),
  );
}
