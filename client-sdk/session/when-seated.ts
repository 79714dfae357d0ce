import { RollroomError } from "../../core/errors.ts";
import type { Session } from "./session.ts";

/** Resolves when a new session has its seat, and rejects if it cannot get one. Its events wait until the author can listen. */
export function whenSeated(session: Session, signal?: AbortSignal): Promise<void> {
  const { events, driver, roster } = session;
  events.held = true;
  return new Promise((resolve, reject) => {
    function abort() {
      // A seat that a token already held was not this attempt's to give up.
      if (!session.options.returning) session.link.sendLast({ type: "leave" });
      session.close(new RollroomError("aborted", "The attempt to connect was aborted.", { cause: signal?.reason }));
      events.deliver();
    }

    events.onDeliver = () => {
      // A game that needs no updates to move on has its state by the time that the author gets the client.
      const catchingUp = !driver.needsUpdates && driver.match.expected && !driver.match.live;
      if (!session.error && (!roster.room || catchingUp)) return;
      events.onDeliver = undefined;
      signal?.removeEventListener("abort", abort);
      if (session.error) return reject(session.error);
      resolve();
      setTimeout(() => {
        events.held = false;
        events.flush();
      });
    };
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort);
  });
}
