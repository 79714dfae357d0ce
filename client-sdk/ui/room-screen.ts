import type { RollroomError } from "../../core/errors.ts";
import type { Client } from "../client.ts";
import { withRoom } from "../link/address.ts";
import { chat } from "./chat.ts";
import { choiceMenus } from "./choices.ts";
import { confirmation } from "./confirmation.ts";
import { button, h, setText } from "./dom.ts";
import { describeEnd, describeWait } from "./headline.ts";
import { hostControls } from "./host-controls.ts";
import { createInvitation } from "./invitation.ts";
import type { ScreenOptions } from "./options.ts";
import { askAgainOnNewOptions, toggleReady } from "./readiness.ts";
import { seatList } from "./seat-list.ts";
import { explain, type Shell } from "./shell.ts";
import { standings } from "./standings.ts";

const NOTICE_MS = 5000;
/** More rows of seats than this go below the invitation, across the whole card. */
const SHORT_LIST = 6;

/**
 * The room, for as long as a client is in it. The card covers the page before a match. During one it is behind a
 * button, and afterwards it shows the result. Returns a function that stops it.
 */
export function showRoom(shell: Shell, client: Client & { link?: string }, options: ScreenOptions) {
  const { t, stage, card } = shell;
  const { min, max } = client.identity.seats;
  const { onLeave = () => location.assign(withRoom(location.href, undefined)) } = options;
  // A turn game's last move is still on its board, so the result keeps to the edge.
  const brief = client.identity.tickRate ? "brief" : "brief aside";
  let before = client.getSnapshot();
  /** Whether the player has opened the card. */
  let opened = false;
  /** Whether the player has put the result aside, to see how the match ended. */
  let resultIsHidden = false;
  let unread = 0;
  let notice = "";
  let noticeTimer: ReturnType<typeof setTimeout> | undefined;

  const heading = h("h2", { ariaLive: "polite" });
  const note = h("p", { role: "status" });
  const toast = h("p", { className: "toast", role: "status" });
  const toggle = button("", () => setOpened(!opened && !resultIsHidden), "pill");
  const hide = button(t("hide"), () => setOpened(false, true), "small hide");
  const ready = h("button", { onclick: (click) => toggleReady(client, click) });
  const leave = button(t("leave"), askToLeave);
  const confirm = confirmation(t);
  const table = standings(t, client, options);
  const seats = seatList(t, client, max, confirm);
  const controls = hostControls(t, client, options);
  const talk = options.chat ? chat(t, client, noteUnread) : undefined;
  const optionMenus = choiceMenus(options.optionChoices, (data) => client.setOptions(data));
  const playerMenus = choiceMenus(options.playerChoices, (data) => client.setPlayer(data));
  const menus = h("section", "choices", ...optionMenus.elements, ...playerMenus.elements);
  const invite =
    !!client.link && createInvitation(options.invite === "code" ? { room: client.room } : client, options.texts);
  const body = h(
    "div",
    "body",
    h("section", "", seats.element, controls.element),
    h("section", "", invite, menus),
    talk?.element,
  );

  const mySeat = () => client.getSnapshot().seats.find(({ local }) => local);

  function setOpened(open: boolean, hidesResult = false): void {
    opened = open;
    resultIsHidden = hidesResult;
    if (open) unread = 0;
    update();
    (open ? heading : toggle).focus();
  }

  function tell(text: string): void {
    notice = text;
    clearTimeout(noticeTimer);
    if (text) noticeTimer = setTimeout(tell, NOTICE_MS, "");
    update();
  }

  function noteUnread(line: string): void {
    if (!body.offsetParent) unread++;
    tell(line);
  }

  function askToLeave(): void {
    const isPlaying = () => client.status === "playing" && !!mySeat();
    if (isPlaying()) confirm.ask(t("confirmLeave"), t("leave"), quit, isPlaying);
    else void quit();
  }

  async function quit(): Promise<void> {
    stop();
    // Loading the page again at once could lose the message, and the seat would stay taken.
    if (await client.leave()) onLeave();
    else await showLoss({ code: "unreachable" });
  }

  async function showLoss(error: Partial<RollroomError> = { code: "closed" }): Promise<void> {
    stop();
    const { text, detail } = explain(t, error);
    const again = error.code === "replaced" ? "playHere" : error.outdated === "page" ? "reload" : "retry";
    if ((await shell.ask(text, [error.code !== "kicked" && again, "leave"], detail)) === "leave") onLeave();
    else location.reload();
  }

  function update(): void {
    const snapshot = client.getSnapshot();
    const { status, isHost } = snapshot;
    const last = before;
    before = snapshot;
    if (status === "closed") return void showLoss(snapshot.error);
    const mine = mySeat();
    const between = status === "lobby" || status === "ended";
    const result = describeEnd(t, snapshot, options);
    const inPlay = !result && status !== "lobby" && status !== "loading" && client.state !== undefined;
    const wait = describeWait(t, snapshot, min);
    if (status === "playing" && last.status !== "playing" && last.status !== "reconnecting") opened = false;
    if (!result) resultIsHidden = false;
    controls.update(snapshot, between);
    const isShort = between && snapshot.seats.length < min;
    const advice = isShort && invite && controls.offersBot() ? t("inviteOrAddBot") : "";
    // With too few players left, what comes next is to find more, so the room is shown with the result.
    const showsRoom = opened || (isShort && !!mine);

    stage.className = `stage ${result ? `result ${showsRoom ? "" : brief}` : inPlay ? "" : "cover"}`;
    card.hidden = (inPlay && !opened) || resultIsHidden;
    hide.hidden = !result || opened;
    toggle.hidden = !inPlay && !result;
    toggle.ariaExpanded = `${opened}`;
    const count = `${t(mine ? "room" : "watching")} · ${snapshot.seats.length}/${max}`;
    setText(toggle, opened ? t("close") : resultIsHidden ? t("result") : count);
    toggle.dataset.unread = unread > 0 ? t("unread", unread) : "";
    setText(heading, result || (!inPlay && wait) || t(inPlay ? "playing" : "room"));
    setText(note, notice || advice || (result || inPlay ? wait : ""));
    setText(toast, card.hidden ? notice || wait : "");
    setText(ready, t(mine?.ready ? (result ? "cancelRematch" : "unready") : result ? "rematch" : "ready"));
    ready.className = mine?.ready ? "grow" : "grow primary";
    ready.hidden = !mine || !between;
    seats.update(snapshot);
    body.classList.toggle("long", seats.rowCount() > SHORT_LIST);
    table.update(snapshot);
    confirm.update();
    optionMenus.update(snapshot.options, between && isHost);
    playerMenus.update(mine?.player, between && !!mine);

    // The card waits a moment, so that the last move is seen and a button that is still being mashed presses nothing.
    card.classList.toggle("arriving", !!result && (!last.end || (card.classList.contains("arriving") && !card.hidden)));
    if (result && !last.end) heading.focus({ preventScroll: true });
  }

  const bar = h("div", "bar", toast, toggle);
  const subscriptions = [
    client.subscribe(update),
    askAgainOnNewOptions(client, () => tell(t("optionsChanged"))),
    client.on("error", (error) => client.status !== "closed" && tell(explain(t, error).text)),
  ];
  function stop(): void {
    for (const unsubscribe of subscriptions) unsubscribe();
    talk?.stop();
    clearTimeout(noticeTimer);
    bar.remove();
  }

  shell.show(heading, hide, table.element, note, body, h("footer", "row", leave, ready), confirm.element);
  card.classList.add("wide");
  card.onkeydown = ({ key }) => void (key === "Escape" && opened && !confirm.element.open && setOpened(false));
  stage.prepend(bar);
  update();
  return stop;
}
