import { RollroomError } from "../../core/errors.ts";
import { roomNotFound } from "../../room/membership/admission.ts";
import type { RoomLogic } from "../../room/room.ts";

/** Answers `/status`, `/census`, `/replay` and `/desync`. Only `readMatchFile` names a reader: no route passes a query on. */
export function readRoom(logic: RoomLogic, room: string, { pathname, searchParams }: URL): Response {
  const status = logic.status();
  if (!status) throw roomNotFound();
  // `rollroom doctor` reads the rate of the room's clock from this header.
  if (pathname === "/status") return Response.json(status, { headers: { "Room-Time": String(Date.now()) } });
  if (pathname === "/census") return Response.json(logic.census());

  const match = searchParams.has("match") ? Number(searchParams.get("match")) : undefined;
  const kind = pathname === "/replay" ? "replay" : "desync";
  const file = logic.exportMatch(kind, match, searchParams.get("reader") === "server" ? "server" : "anyone");
  if (!file) {
    const what = kind === "replay" ? "replay" : "desync report";
    throw new RollroomError(
      "bad_replay",
      `This room has no ${what} of ${match ? `match ${match}` : "its last match"}.`,
    );
  }
  const name = `${room}-${kind}-${match ?? status.match?.number ?? "last"}.rollroom`;
  return new Response(streamOf(file()), {
    headers: {
      "Content-Type": "application/octet-stream",
      "Content-Disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name)}`,
    },
  });
}

/** Reads the next piece only when the last has been taken, so a large file is never whole in memory. */
function streamOf(pieces: Iterable<Uint8Array>): ReadableStream<Uint8Array> {
  const iterator = pieces[Symbol.iterator]();
  return new ReadableStream({
    pull(controller) {
      const next = iterator.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
  });
}
