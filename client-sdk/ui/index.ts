export { ignoreDoubleTaps } from "./double-tap.ts";
export { createInvitation } from "./invitation.ts";
export { mountLobby, showLobby } from "./mount-lobby.ts";
export type { Choice, LobbyOptions, ScreenOptions } from "./options.ts";
export { askAgainOnNewOptions, toggleReady } from "./readiness.ts";
export { describeError, type LobbyTexts } from "./texts.ts";
