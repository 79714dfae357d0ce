import { uplink } from "../../core/wire/records.ts";
import type { SimulatedPlayer } from "../../devtools/simulator/player.ts";
import { msOf, playScript } from "../matches.ts";
import { MESSAGES_PER_REQUEST, PER_AWAKE_SECOND, PER_REQUEST, PER_ROW, REQUESTS_PER_SOCKET } from "../prices.ts";
import { atMost, type Suite, sum } from "../row.ts";
import { type Script, scriptsFrom } from "../scripts.ts";

/** Counts the ticks that ended with the player's newest input still unsent. */
function watchForDelays(player: SimulatedPlayer, inputs: Uint16Array): { delayed: number } {
  const count = { delayed: 0 };
  let lastSent: number | undefined;
  let frame = 0;
  player.device.onTraffic = (direction, data) => {
    if (direction === "down" || typeof data === "string") return;
    for (const record of uplink.decode(data)) if (record.type === "input") [lastSent] = record.values;
  };
  player.onFrame = () => {
    if (player.client.frame > frame && lastSent !== inputs[frame]) count.delayed++;
    frame = player.client.frame;
  };
  return count;
}

function playAll(scripts: Script[], loss: number) {
  const matches = scripts.map((script) => {
    const simulation = playScript(script, 1, { loss });
    const watches = simulation.players.map((player, seat) => watchForDelays(player, script[seat]));
    simulation.run(msOf(script));
    const { usage, storage } = simulation.room;
    const stats = simulation.players.map(({ client }) => client.stats);
    return {
      seconds: simulation.now / 1000,
      messages: sum(stats.map(({ messagesSent }) => messagesSent)),
      bytes: sum(stats.map(({ bytesSent }) => bytesSent)),
      delayed: sum(watches.map(({ delayed }) => delayed)),
      requests:
        usage.messages / MESSAGES_PER_REQUEST +
        REQUESTS_PER_SOCKET *
          sum(simulation.players.map(({ device }) => device.socketsOpened + device.extraSocketsOpened)),
      rows: storage.rowsWritten + usage.alarmsSet,
      awake: usage.awakeMs / 1000,
    };
  });
  const total = (name: keyof (typeof matches)[number]) => sum(matches.map((match) => match[name]));
  const perSecond = (name: Parameters<typeof total>[0]) => total(name) / total("seconds");
  const costs = {
    duration: 3600 * perSecond("awake") * PER_AWAKE_SECOND,
    requests: 3600 * perSecond("requests") * PER_REQUEST,
    // Each is deleted in the end, which is billed as another.
    rows: 3600 * perSecond("rows") * 2 * PER_ROW,
  };
  return { total, perSecond, costs, hour: sum(Object.values(costs)) };
}

export const wire: Suite = ({ traces }) => {
  const { source, scripts } = scriptsFrom(traces);
  const { total, perSecond, costs, hour } = playAll(scripts, 0);
  return [
    atMost(25, { name: `Upstream from a player (${source})`, value: perSecond("messages") / 2, unit: "messages/s" }),
    atMost(160, { name: `Upstream payload (${source})`, value: perSecond("bytes") / 2, unit: "bytes/s" }),
    atMost(0, { name: `Changes not sent in their own tick (${source})`, value: total("delayed"), unit: "" }),
    atMost(0.0085, { name: `A two-player hour (${source})`, value: hour, unit: "$" }),
    ...Object.entries(costs).map(([part, value]) => ({ name: `Of which ${part}`, value, unit: "$" })),
    atMost(0.01, { name: `The same hour at 3% loss (${source})`, value: playAll(scripts, 0.03).hour, unit: "$" }),
  ];
};
