import { readFileSync, rmSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { button, createRecorder, defineGame, int } from "../../client-sdk/index.ts";
import { SimulatedPlayer } from "../../devtools/simulator/player.ts";
import { Simulation } from "../../devtools/simulator/simulation.ts";
import { altered } from "../desync/faults.ts";
import { forge, golden } from "../replay/matches.ts";
import { createProject } from "./project.ts";

const { folder, write, rollroom } = await createProject();
afterAll(() => rmSync(folder, { recursive: true }));

const json = async (line) => {
  const { code, stdout } = await rollroom(`${line} --json`);
  return { code, ...JSON.parse(stdout) };
};

/** `held` is beside the state, so a rollback across a press or a release of jump miscounts the presses. */
const rules = ({ held = "held", trace = "" } = {}) => `(() => {
  const held = [false, false];
  return defineGame({
    name: "presses", version: 1, seats: { min: 2, max: 2 }, input: { move: int(-1, 1), jump: button() },
    init: () => ({ x: [0, 0], presses: [0, 0], held: [false, false] }),
    step(state, inputs, ctx) {
      for (const [seat, { move, jump }] of inputs.entries()) {
        state.x[seat] += move;
        ${trace}
        if (jump && !${held}[seat]) state.presses[seat]++;
        ${held}[seat] = jump;
      }
    },
  });
})()`;
const source = (variant) => `import { button, defineGame, int } from "rollroom"; export default ${rules(variant)};`;
const SOUND = { held: "state.held" };
write("leaky.ts", source());
write("traced.ts", source({ trace: 'ctx.trace("moved", state.x[seat]); ctx.trace("held", held[seat]);' }));
write("sound.ts", source(SOUND));

/** Two browsers, each with a copy of the game of its own, leave their recordings and the room's report behind. */
function play(name, variant, conditions) {
  const load = () => new Function("defineGame", "int", "button", `return ${rules(variant)}`)(defineGame, int, button);
  const simulation = new Simulation(load(), { players: [], verifyEvery: 0 });
  const recorders = conditions.map((player) => {
    const recorder = createRecorder();
    new SimulatedPlayer(load(), { ...player, recorder }, simulation.stage);
    simulation.run(500);
    return recorder;
  });
  simulation.run(3500);
  for (const [seat, recorder] of recorders.entries()) write(`${name}-${seat}.rollroom`, recorder.save());
  write(
    `${name}.rollroom`,
    simulation.room.ask((room) => room.replay(undefined, "desync")),
  );
}

// Seat 0 guesses that seat 1 is still, and so rolls back across its own press. Seat 1 never guesses.
play("leak", undefined, [
  { latency: 50, delay: 0, input: (frame) => ({ jump: frame >= 70 }) },
  { latency: 50, delay: 0, maxRollback: 0, input: (frame) => ({ move: frame >= 69 ? 1 : 0 }) },
]);
play("poke", SOUND, [altered(100), { latency: 25 }]);

const ORBIT = "orbit.ts --export orbit";
write("orbit.ts", readFileSync("test/replay/golden/games.ts", "utf8").replace(/"\.\.[^"]+"/, '"rollroom"'));
write("orbit.rollroom", golden("orbit"));

test.concurrent("replay verifies a file and prints its result", async () => {
  const { code, stdout } = await rollroom(`replay ${ORBIT} orbit.rollroom`);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/400 frames played, and 7 hashes matched.*"said":\["hello"/s),
  ]);
});

test.concurrent("replay fails a file whose result or inputs were doctored", async () => {
  const end = { reason: "finished", frame: 400, result: "I won", refereed: true };
  write("boast.rollroom", forge(golden("orbit"), { end }));
  write(
    "edited.rollroom",
    forge(golden("orbit"), { records: [{ type: "events", frame: 70, events: [{ type: "leave", seat: 0 }] }] }),
  );
  expect(await json(`replay ${ORBIT} boast.rollroom`)).toMatchObject({
    code: 1,
    log: { problem: expect.stringContaining('"I won"') },
  });
  expect(await json(`replay ${ORBIT} edited.rollroom`)).toMatchObject({
    code: 1,
    log: { problem: expect.stringContaining("frames 60 to 119") },
  });
});

test.concurrent("a rollback-only bug is found to the frame, and to a fencepost that was added afterwards", async () => {
  const { code, reports, recordings } = await json("desync traced.ts leak.rollroom leak-0.rollroom leak-1.rollroom");
  expect(code).toBe(1);
  expect(reports[0].sides).toEqual([
    { label: "seat 0", fields: [expect.stringMatching(/^state.presses\[0\] is \d, not 1$/)] },
    { label: "seat 1", fields: [] },
  ]);
  expect(recordings[0].difference).toEqual({
    frame: 70,
    fields: ["state.presses[0] is 0, not 1"],
    fencepost: expect.stringContaining('"held" with true, not "held" with false'),
  });
  expect(recordings[1]).toEqual({ file: "leak-1.rollroom", rollbacks: expect.any(Number), frames: expect.any(Number) });
});

test.concurrent("replay repeats a recording's rollbacks too", async () => {
  const { code, stdout } = await rollroom("replay leaky.ts leak-0.rollroom");
  expect([code, stdout]).toEqual([1, expect.stringMatching(/ok +log.*FAIL +rollbacks +On frame 70.*ctx.trace/s)]);
});

test.concurrent("a write from outside step is put down to that, with the field and the seat", async () => {
  const { code, stdout } = await rollroom("desync sound.ts poke.rollroom poke-0.rollroom");
  expect(code).toBe(1);
  expect(stdout).toMatch(
    /outside step.*in frames 60 to 119.*seat 0 did not have.*state.x\[0\] is \d+, not .*seat 1 had/s,
  );
});

test.concurrent.each([
  ["replay sound.ts orbit.rollroom", "game_mismatch", 'orbit.rollroom: The replay has game "orbit"'],
  ["replay sound.ts leaky.ts", "bad_replay", "leaky.ts: This is not a Rollroom replay"],
  ["replay sound.ts missing", "bad_option", "There is no file missing"],
  [`desync ${ORBIT} orbit.rollroom`, "bad_option", "A plain replay"],
  ["soak orbit.ts --export pig", "bad_option", "--script"],
])("%s is refused", async (line, code, cause) => {
  expect(await json(line)).toMatchObject({ code: 2, error: { code, message: expect.stringContaining(cause) } });
});

test.concurrent("soak passes a turn game, and gives a failure's command, which reproduces it", async () => {
  write("player.ts", "export const move = (state, seat, random) => random.int(0, 5);");
  expect(await json("soak orbit.ts --export pig --script player.ts --matches 3")).toMatchObject({
    code: 0,
    frames: 24,
  });

  write("rare.ts", source({ ...SOUND, trace: 'if (ctx.seats[seat] === "away") throw new Error("who left?");' }));
  const { code, matches, failures } = await json("soak rare.ts --matches 8");
  expect([code, failures.length < matches]).toEqual([1, true]);
  const failure = failures.at(-1);
  expect((await json(failure.command.replace("npx rollroom", ""))).failures).toEqual([failure]);
});

test("with no file of rules, a command takes the starter's, and says so if there is none", async () => {
  const lines = [
    "check --frames 30 --engines none",
    "soak --matches 1",
    "replay poke.rollroom",
    "desync poke.rollroom",
  ];
  const error = { code: "bad_option", message: expect.stringContaining("There is no src/game.ts") };
  for (const line of lines) expect(await json(line)).toMatchObject({ code: 2, error });
  write("src/game.ts", source(SOUND));
  const codes = [];
  for (const line of lines) codes.push((await json(line)).code);
  expect(codes).toEqual([0, 0, 0, 1]);
});
