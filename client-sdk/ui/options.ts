import type { GameTypes } from "../../core/game/game.ts";
import type { ClientSnapshot } from "../client.ts";
import type { LinkOptions } from "../link/join-by-link.ts";
import type { QuickMatchOptions } from "../quick-match.ts";
import type { LobbyTexts } from "./texts.ts";

/** A menu in the lobby, for one field of the match's options or of a player's data. */
export interface Choice<Value = unknown> {
  /** The menu's name on the screen. */
  label: string;
  /** The first is chosen at the start, unless `options` or `player` says otherwise. */
  values: readonly Value[];
  /** A value in words. */
  format?(value: Value): string;
}

/** A menu for each field that may be chosen. */
type Choices<Data> = unknown extends Data ? Record<string, Choice> : { [Key in keyof Data]?: Choice<Data[Key]> };

/** How the screens round a match look and read. */
export interface ScreenOptions<T extends GameTypes = GameTypes> {
  /** Replaces any of the English texts. */
  texts?: Partial<LobbyTexts>;
  /** What the host may choose. */
  optionChoices?: Choices<T["options"]>;
  /** What each player may choose, such as a character. */
  playerChoices?: Choices<T["player"]>;
  /** Shows a chat, whose messages are `{ text }`. */
  chat?: boolean;
  /** The player data of a bot that the host adds. By default it has the first of each of `playerChoices`. */
  botPlayer?(): Partial<T["player"]>;
  /** The headline after a finished match. By default it names `result.winner`, if that is a seat, or null for a draw. */
  describeResult?(result: T["result"], snapshot: ClientSnapshot<T>): string;
  /** Each seat's score, for the standings. The highest is the best. By default it is `result.scores`. */
  scores?(result: T["result"], snapshot: ClientSnapshot<T>): readonly number[] | undefined;
  /** `"code"` shows no link or QR code, for a portal that allows no link to another site. */
  invite?: "link" | "code";
  /** Called when the player has left the room. By default the page is loaded again, with no room in its address. */
  onLeave?(): void;
}

/** The options of `joinByLink`, and the screens'. `signal` takes the lobby off the page and closes its client. */
export interface LobbyOptions<T extends GameTypes = GameTypes>
  extends Omit<LinkOptions<T>, "secondTab">,
    ScreenOptions<T> {
  /** `"ask"` lets the player choose. That is the default, except on localhost, where it is `"join"`. */
  secondTab?: LinkOptions["secondTab"] | "ask";
  /** Goes on the first screen, under the title: how to play, or a way back to a game. */
  intro?: string | Node;
  /** False hides the button. An object holds further options for `quickMatch`. */
  quickMatch?: boolean | QuickMatchOptions<T>;
}
