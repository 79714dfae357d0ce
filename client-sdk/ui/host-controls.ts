import type { Client, ClientSnapshot } from "../client.ts";
import { firstValues } from "./choices.ts";
import { button, h, setText } from "./dom.ts";
import type { ScreenOptions } from "./options.ts";
import type { Translate } from "./texts.ts";

/** What the host can do to the table as a whole. Each button shows only when it would work. */
export function hostControls(t: Translate, client: Client, { botPlayer, playerChoices, chat }: ScreenOptions) {
  const { min, max } = client.identity.seats;
  const addBot = button(t("addBot"), () => client.addBot(botPlayer?.() ?? firstValues(playerChoices)));
  const lock = button("", () => client.lock(!client.getSnapshot().locked));
  const mute = button("", () => client.muteSpectators(!client.getSnapshot().spectatorsMuted));
  const start = button(t("start"), () => client.start());
  const element = h("footer", "row", addBot, lock, mute, start);

  return {
    element,
    offersBot: () => !element.hidden && !addBot.hidden,
    update({ isHost, locked, spectatorsMuted, seats }: ClientSnapshot, between: boolean): void {
      const ready = seats.filter((seat) => seat.ready);
      element.hidden = !isHost;
      addBot.hidden = !between || seats.length >= max || !(botPlayer ?? client.identity.bots);
      start.hidden = !between || ready.length < min || seats.some((seat) => seat.local && !seat.ready);
      mute.hidden = !chat || !client.identity.spectatorChat;
      setText(mute, t(spectatorsMuted ? "unmute" : "mute"));
      setText(lock, t(locked ? "unlock" : "lock"));
    },
  };
}
