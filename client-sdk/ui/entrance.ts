import type { RollroomError } from "../../core/errors.ts";
import type { Game } from "../../core/game/game.ts";
import { parsePayload } from "../../core/game/payload.ts";
import { roomInAddress, showInAddress } from "../link/address.ts";
import { isLocalPage, joinByLink, keepSeat, type LinkedClient } from "../link/join-by-link.ts";
import { remembered } from "../link/remembered.ts";
import { recentTable } from "../link/table-memory.ts";
import { type QuickMatchOptions, quickMatch } from "../quick-match.ts";
import { firstValues } from "./choices.ts";
import { button, h, submitting } from "./dom.ts";
import type { openRooms } from "./open-rooms.ts";
import type { LobbyOptions } from "./options.ts";
import { explain, type Shell } from "./shell.ts";
import type { LobbyTexts } from "./texts.ts";

/** How the player wants to get in. With none of these, a room is made. */
interface Wish {
  room?: string;
  /** False for a typed code or a link, where a slip must not make a new room. */
  create?: boolean;
  spectate?: boolean;
  quick?: boolean;
}

const MAX_NAME_LENGTH = 24;

/** The screens up to a seat. It goes on through every refusal, so it settles only with a client or when aborted. */
export async function enter(shell: Shell, game: Game, options: LobbyOptions): Promise<LinkedClient> {
  const { t } = shell;
  const player = { ...firstValues(options.playerChoices), ...(options.player as object) };
  // A game's schema may have no place for a name.
  const probe = parsePayload(game.rules.player, { ...player, name: "Ann" }, "player").value as { name?: string };
  const asksName = !options.spectate && !("name" in player) && !!probe?.name;
  const knownName = remembered("localStorage", "name");
  const name = h("input", { value: knownName ?? "", maxLength: MAX_NAME_LENGTH, autocomplete: "nickname" as AutoFill });
  const code = h("input", { ariaLabel: t("code"), placeholder: t("code"), required: true, autocapitalize: "off" });

  const watchingName = (room: string) => `watching:${room}`;

  /** A room that the author names is theirs to make. One in the address is made only for a tab that was just in it. */
  const wishFor = (room: string): Wish => ({
    room,
    ...(options.room === undefined && !recentTable(room) && { create: false }),
    ...(remembered("sessionStorage", watchingName(room)) && { spectate: true }),
  });

  /** A guest who came by a link is asked for nothing but a name. */
  const askHow = (room?: string) =>
    new Promise<Wish>((resolve) => {
      const offersMatch = !room && !options.spectate && options.quickMatch !== false;
      // A quick match that ends in bots always gives a game, so it is then the main way in.
      const quick = offersMatch && (options.quickMatch as QuickMatchOptions)?.botsAfter !== undefined;
      const ways = [
        asksName && h("label", "", t("name"), name),
        h("button", "primary", t(room ? "join" : quick ? "quickMatch" : "create")),
        offersMatch && button(t(quick ? "create" : "quickMatch"), () => resolve({ quick: !quick })),
      ];
      const join = (typed: string) => resolve({ room: typed, create: false });
      shell.show(
        h("h2", "", t(room ? "invited" : "title")),
        typeof options.intro === "string" ? h("p", "", options.intro) : options.intro,
        submitting("", ways, () => resolve(room ? wishFor(room) : { quick })),
        !room && submitting("row", [code, h("button", "", t("join"))], () => join(code.value)),
        !room && options.listed && roomList(t, game, options, join),
      );
    });

  async function attempt({ quick, ...wish }: Wish): Promise<LinkedClient> {
    const cancel = new AbortController();
    const abort = () => cancel.abort();
    const wait = () => shell.show(h("h2", "busy", t(quick ? "searching" : "connecting")), button(t("cancel"), abort));
    const { secondTab = isLocalPage() ? "join" : "ask" } = options;
    const askWhichTab = async () => {
      const answer = await shell.ask(t("secondTab"), ["playHere", "secondPlayer"]);
      wait();
      return answer === "playHere" ? "move" : "join";
    };
    const typedName = asksName && name.value.trim();
    if (asksName) remembered("localStorage", "name", name.value);
    options.signal?.addEventListener("abort", abort);
    wait();

    const given = {
      ready: quick || (!!wish.room && !!recentTable(wish.room)?.wasPlaying),
      ...options,
      secondTab: secondTab === "ask" ? askWhichTab : secondTab,
      ...wish,
      player: typedName ? { ...player, name: typedName } : player,
      options: { ...firstValues(options.optionChoices), ...(options.options as object) },
      signal: cancel.signal,
    };
    if (!quick) return joinByLink(game, given);
    return keepSeat(game, await quickMatch(game, { ...given, ...(options.quickMatch as object) }), given);
  }

  const invited = options.room ?? roomInAddress();
  const isKnown = !asksName || knownName !== undefined;
  for (let wish = invited && isKnown ? wishFor(invited) : await askHow(invited); ; ) {
    try {
      const client = await attempt(wish);
      if (options.room === undefined && !roomInAddress()) showInAddress(client.room);
      if (wish.spectate) remembered("sessionStorage", watchingName(client.room), "yes");
      client.subscribe(
        () => client.status === "closed" && remembered("sessionStorage", watchingName(client.room), null),
      );
      return client;
    } catch (error) {
      const { code, outdated } = error as RollroomError;
      if (options.signal?.aborted) throw error;
      const canWatch = !wish.spectate && (code === "room_full" || code === "match_started");
      const isDeadLink = wish.room === invited && code === "room_not_found";
      const { text, detail } = explain(t, error as RollroomError);
      const answers: (keyof LobbyTexts | false)[] = isDeadLink
        ? [options.create !== false && "create", "back"]
        : [canWatch && "watch", "back", outdated === "page" ? "reload" : "retry"];
      const answer = code !== "aborted" && (await shell.ask(isDeadLink ? t("deadLink") : text, answers, detail));
      // The address must keep its room, so nothing more is done here while the page unloads.
      if (answer === "reload" || (answer === "retry" && code?.endsWith("mismatch")))
        await new Promise(() => location.reload());
      if (answer === "watch") wish = { ...wish, spectate: true };
      else if (answer === "create") wish = { room: wish.room };
      else if (answer !== "retry") {
        if (options.room === undefined) showInAddress(undefined);
        wish = await askHow(options.room);
      }
    }
  }
}

/** Only a lobby that lists its rooms loads the code for that. A page that cannot load it could not list them either. */
function roomList(...given: Parameters<typeof openRooms>): HTMLElement {
  const place = h("section");
  import("./open-rooms.ts").then((loaded) => place.replaceWith(loaded.openRooms(...given))).catch(() => {});
  return place;
}
