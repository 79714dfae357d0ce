/** For each player, the browser's index of the pad that they hold. All bindings share it. */
const holders: (number | undefined)[] = [];

/**
 * The pad that a player holds, counting players from 0. A pad stays with its player until it is unplugged, and a new
 * one goes to the first player who has none.
 */
export function padOf(player: number): Gamepad | undefined {
  const pads = listPads();
  for (const [holder, index] of holders.entries()) if (index !== undefined && !pads[index]) holders[holder] = undefined;
  // Some mice and headsets report as pads with no mapping, so real pads are handed out first.
  for (const standard of [true, false]) {
    for (const [index, pad] of pads.entries()) {
      if (!pad || isStandard(pad) !== standard || holders.includes(index)) continue;
      const free = holders.indexOf(undefined);
      holders[free < 0 ? holders.length : free] = index;
    }
  }
  return pads[holders[player] ?? -1] ?? undefined;
}

/** Whether the browser knows which of the pad's buttons and axes is which. */
export const isStandard = (pad: Gamepad): boolean => pad.mapping === "standard";

function listPads(): (Gamepad | null)[] {
  try {
    return navigator.getGamepads();
  } catch {
    // The call is missing on a page that is not served securely, and a Permissions-Policy can forbid it.
    return [];
  }
}
