// Tabs ask each other which seats are in use. A mark in storage cannot say alone, because a phone kills tabs without
// a word. Web Locks could, but they are missing over plain http, which is how a game is tried on a phone.
import { remembered } from "./remembered.ts";
import type { KeptSeat } from "./seat-memory.ts";

const CHANNEL = "rollroom:roll-call";
/** Long enough for a busy tab. It is waited out only for one that was killed or is frozen. */
const ANSWER_MS = 3000;

const mark = (token: string, open: boolean) => remembered("localStorage", `open:${token}`, open ? "yes" : null);

/** The tokens of those seats that an open page is playing in. */
export function tokensInUse(seats: KeptSeat[]): Promise<Set<string>> {
  const marked = seats.filter(({ token }) => remembered("localStorage", `open:${token}`));
  const inUse = new Set<string>();
  if (marked.length === 0) return Promise.resolve(inUse);
  const channel = new BroadcastChannel(CHANNEL);
  return new Promise((resolve) => {
    const timer = setTimeout(finish, ANSWER_MS);
    function finish() {
      clearTimeout(timer);
      channel.close();
      for (const { token } of marked) if (!inUse.has(token)) mark(token, false);
      resolve(inUse);
    }
    channel.onmessage = ({ data }) => {
      if (data.present) inUse.add(data.present);
      if (marked.every(({ token }) => inUse.has(token))) finish();
    };
    channel.postMessage({ asked: true });
  });
}

/** Marks a seat as in use, and answers for it, until the returned function is called. */
export function answerFor(token: string): (stillInUse: boolean) => void {
  // Where storage is blocked no tab will ask, and Firefox refuses to make the channel.
  if (!mark(token, true)) return () => {};
  const channel = new BroadcastChannel(CHANNEL);
  const listeners = new AbortController();
  channel.onmessage = ({ data }) => data.asked && channel.postMessage({ present: token });
  addEventListener("pageshow", () => mark(token, true), { signal: listeners.signal });
  addEventListener("pagehide", () => mark(token, false), { signal: listeners.signal });
  return (stillInUse) => {
    channel.close();
    listeners.abort();
    if (!stillInUse) mark(token, false);
  };
}
