/** The name that a player typed into the lobby, or "". A peer can send anything, so it may not be a string. */
export const givenName = (player?: { name?: unknown }): string =>
  typeof player?.name === "string" ? player.name.trim() : "";
