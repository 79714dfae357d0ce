import { sendable } from "../../core/game/payload.ts";
import { MAX_CHAT_BYTES } from "../../core/limits.ts";
import type { ChatMessage, RoomHost, RoomNotice } from "../../room/host.ts";
import type { ServerConfig } from "../config.ts";

/** Messages are sent in order, so `onMessage` may hold up the later ones for only this long. */
const FILTER_MS = 5000;

const HOOKS = { join: "onJoin", matchStart: "onMatchStart", matchEnd: "onMatchEnd", turn: "onTurn" } as const;

/** The part of a room's host that calls the author's hooks. */
export function hookHost<Env>(
  config: ServerConfig<Env>,
  ctx: DurableObjectState,
  env: Env,
  room: string,
  requestWake: () => void,
): Pick<RoomHost, "hooks" | "notify" | "filterChat"> {
  /** A hook runs after the players have been told, and hears only of what is durable. */
  async function callHook(call: Exclude<RoomNotice, { type: "error" }>): Promise<void> {
    // The room goes on using the objects in a notice, so a hook gets its own.
    const notice = structuredClone({ ...call.notice, room, id: `${room}-${call.id}` });
    const name = HOOKS[call.type];
    try {
      await ctx.storage.sync();
      await config[name]?.(notice as never, env);
    } catch (error) {
      console.error(`${name} threw in room ${room}. It will be called again.`, error);
      return;
    }
    call.onDelivered?.();
  }

  /** Asks `onMessage`. Gives the data to send, or undefined if the message is dropped. */
  async function screen(message: ChatMessage): Promise<{ data: unknown } | undefined> {
    try {
      const verdict = await withinTime(config.onMessage?.(structuredClone({ ...message, room }), env));
      if (verdict === false) return undefined;
      return verdict === undefined || verdict === true
        ? message
        : { data: sendable(verdict, "message", MAX_CHAT_BYTES) };
    } catch (error) {
      console.error(`onMessage failed in room ${room}, so the message was dropped.`, error);
      return undefined;
    }
  }

  // `onMessage` is called at once, or a slow hook would fall ever further behind. Only the deliveries are queued.
  let delivered = Promise.resolve();
  const filterChat: RoomHost["filterChat"] = (message, deliver) => {
    delivered = Promise.all([screen(message), delivered]).then(([allowed]) => {
      if (!allowed) return;
      deliver(allowed.data);
      requestWake();
    });
    ctx.waitUntil(delivered);
  };

  return {
    hooks: (Object.keys(HOOKS) as (keyof typeof HOOKS)[]).filter((type) => config[HOOKS[type]]),
    filterChat: config.onMessage && filterChat,
    notify(notice) {
      if (notice.type === "error") console.error(`Error in room ${room}.`, notice.error);
      else if (notice.onDelivered) ctx.waitUntil(callHook(notice));
    },
  };
}

function withinTime(answer: unknown): Promise<unknown> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return new Promise((resolve, reject) => {
    timer = setTimeout(reject, FILTER_MS, new Error(`It gave no answer in ${FILTER_MS} ms.`));
    Promise.resolve(answer).then(resolve, reject);
  }).finally(() => clearTimeout(timer));
}
