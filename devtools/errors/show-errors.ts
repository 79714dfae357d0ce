import type { Client } from "../../client-sdk/client.ts";
import { connections } from "../../client-sdk/connect.ts";
import { fetchRoute, type ServerOptions } from "../../client-sdk/server-address.ts";
import { type ErrorCode, messageOf, onWarning, RollroomError } from "../../core/errors.ts";
import { prepare } from "../../core/game/content.ts";
import type { Game, GameTypes } from "../../core/game/game.ts";
import { roomKey } from "../../core/wire/room-code.ts";
import { differingFields, findSuspects } from "../replay/diagnose.ts";
import { readMatchFile } from "../replay/match-file.ts";
import { showFinding } from "./panel.ts";
import { SERVER_ERROR_EVENT } from "./source-place.ts";

/** The codes that blame the author's code, and not the network or the player. */
const MISTAKES: ErrorCode[] = ["bad_game", "bad_option", "bad_input", "bad_payload", "bad_state", "game_error"];
/** The room has a desync's report only once the clients have sent it their states. */
const REPORT_ATTEMPTS = 10;
const REPORT_RETRY_MS = 300;

let listening = false;
const watched = new WeakSet<Client>();

/**
 * For development: shows uncaught errors and Rollroom's warnings on the page. For each client that connects later, it
 * shows a throw in the rules with its frame, and a desync with the fields that differ and the lines to suspect.
 */
export function showErrors(): void;
/** The same, and for a client that has connected already. */
export function showErrors<T extends GameTypes>(game: Game<T>, client: Client<T>, server?: ServerOptions): void;
export function showErrors(game?: Game, client?: Client, server: ServerOptions = {}): void {
  if (!listening) {
    listening = true;
    connections.watch = showErrors;
    addEventListener("error", ({ error, message }) => showThrow("The page threw", error ?? message));
    // Vite's own overlay for a file that does not compile is missed by a tab that was reloading just then.
    document.addEventListener("error", showFailedScript, true);
    addEventListener("unhandledrejection", ({ reason }) => showThrow("The page threw", reason));
    addEventListener(SERVER_ERROR_EVENT, (event) => {
      const { message, place } = (event as CustomEvent).detail;
      showFinding({ title: "The server threw", detail: message, suspects: place ? [{ why: "", place }] : [] });
    });
    onWarning((warning) => {
      console.warn(warning);
      showThrow("A mistake in the game", warning);
    });
  }
  if (!game || !client || watched.has(client)) return;
  watched.add(client);

  const showMistake = (error: RollroomError | undefined) => {
    if (error && MISTAKES.includes(error.code)) showThrow(`The game stopped on frame ${client.frame}`, error);
  };
  showMistake(client.getSnapshot().error);
  client.on("error", showMistake);
  client.on("end", ({ reason, frame }) => {
    const detail = "The terminal that runs the server has the error.";
    if (reason === "game_error") showFinding({ title: `The referee threw after frame ${frame}`, detail, suspects: [] });
  });
  const stop = client.on("desync", ({ frame }) => {
    // The room keeps the first desync's report, and the rest mostly follow from that one.
    stop();
    showDesync(game, client.room, frame, { url: server.url, auth: server.auth });
  });
}

function showFailedScript({ target }: Event): void {
  if (!(target instanceof HTMLScriptElement)) return;
  const detail = `${target.src}, or a file that it imports. The terminal that runs the server has the error.`;
  showFinding({ title: "A script did not load", detail, suspects: [] });
}

function showThrow(title: string, thrown: unknown): void {
  let original = thrown;
  while (original instanceof Error && original.cause instanceof Error) original = original.cause;
  const frames = (original instanceof Error && original.stack?.split("\n")) || [];
  const place = frames.find((line) => /:\d+:\d+\)?$/.test(line) && !line.includes("/node_modules/"));
  const detail = `${thrown instanceof RollroomError ? `${thrown.code}: ` : ""}${messageOf(thrown)}`;
  showFinding({ title, detail, suspects: place ? [{ why: "", place: place.trim() }] : [] });
}

async function showDesync(game: Game, room: string, frame: number, server: ServerOptions): Promise<void> {
  const route = `rooms/${encodeURIComponent(roomKey(room))}/desync`;
  let detail = "A state was too large for the room to keep, so the fields are unknown.";
  for (let attempt = 0; attempt < REPORT_ATTEMPTS; attempt++) {
    await new Promise((resolve) => setTimeout(resolve, REPORT_RETRY_MS));
    try {
      const bytes = new Uint8Array(await fetchRoute(server, route, (response) => response.arrayBuffer()));
      const file = readMatchFile(game, bytes);
      const fields = differingFields(game, file);
      if (!fields || !file.desync) continue;
      const [first, second] = file.desync.sides.map(({ label }) => label);
      return await showFinding({
        title: `Desync by frame ${file.desync.frame}: ${first} differs from ${second}`,
        detail: fields.join("\n"),
        suspects: findSuspects(await prepare(game, file.header.options), file),
        file: { name: "desync.rollroom", bytes },
      });
    } catch (error) {
      detail = `The report could not be read: ${messageOf(error)}`;
    }
  }
  await showFinding({ title: `Desync by frame ${frame}`, detail, suspects: [] });
}
