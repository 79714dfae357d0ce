import { RollroomError } from "../../core/errors.ts";
import type { Session } from "./session.ts";

/** Settles when a new session has its seat, or cannot get one. Its events wait until the author can listen. */
export function whenSeated(session: Session, signal?: AbortSignal): Promise<void> {
  const { events } = session;
  events.held = true;
  return new Promise((resolve, reject) => {
    function abort() {
      // A seat that a token already held was not this attempt's to give up.
      if (!session.options.returning) session.link.leave();
      session.close(new RollroomError("aborted", "The attempt to connect was aborted.", { cause: signal?.reason }));
      session.announce();
    }

    session.onAnnounce = () => {
      // A turn game that has begun has its state by the time that it is handed over.
      const catchingUp = session.turns && session.follower.expectsMatch && !session.follower.live;
      if (!session.error && (!session.room || catchingUp)) return;
      session.onAnnounce = undefined;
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
