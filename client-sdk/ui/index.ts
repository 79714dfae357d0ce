export { mountLobby, showLobby } from "./mount-lobby.ts";
export type { Choice, LobbyOptions, ScreenOptions } from "./options.ts";
export type { LobbyTexts } from "./texts.ts";
