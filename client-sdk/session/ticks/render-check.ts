import { RollroomError } from "../../../core/errors.ts";
import { diffStates } from "../../../core/state/index.ts";
import { warn } from "../../../core/warnings.ts";
import type { World } from "../../../core/world.ts";
import { copyState } from "../../../core/world-save.ts";
import type { RunOptions } from "../../client.ts";

type Render = NonNullable<RunOptions["render"]>;

/**
 * A tick game's page draws from the very state that the rules go on with, since a copy on every frame would cost too
 * much. This warns of a `render` that changes it. It looks at the 1st, 2nd, 4th, 8th call and so on, which is nearly free.
 */
export function checkedRender(render: Render, getWorld: () => World | undefined): Render {
  let calls = 0;
  return (state, info) => {
    const world = Number.isInteger(Math.log2(++calls)) ? getWorld() : undefined;
    if (!world || world.game.rules.snapshot) return render(state, info);
    const { frame } = world;
    const before = copyState(world);
    render(state, info);
    const [change] = world.frame === frame ? diffStates(before, state, 1) : [];
    const cure = "Only step may change the state. Draw from a copy, as in [...list].sort().";
    if (change) warn(new RollroomError("bad_state", `render changed ${change.path}, which will desync. ${cure}`));
  };
}
