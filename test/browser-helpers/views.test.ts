import { expect, test, vi } from "vitest";
import { button, createViews, defineGame } from "../../client-sdk/index.ts";
import { clientsOf, startMatch } from "../support/netcode.ts";

// PixiJS asks which browser it is in as it loads, and Node 20 has no navigator.
vi.stubGlobal("navigator", { userAgent: "" });
const { Container } = await import("pixi.js").finally(vi.unstubAllGlobals);

const game = defineGame({
  name: "views",
  version: 1,
  seats: { min: 2, max: 2 },
  input: { fire: button() },
  init: () => ({ shots: [] }),
  step(state, inputs, ctx) {
    state.shots = state.shots.filter((shot) => ++shot.x < 20);
    for (const [seat, { fire }] of inputs.entries()) if (fire) state.shots.push({ id: ctx.id("shot", seat), x: 0 });
    if (ctx.frame === 200) ctx.end();
  },
});

test("PixiJS's stage matches the state after every update, through rollbacks and a rematch", () => {
  const player = { latency: 60, delay: 0, input: (frame) => ({ fire: frame % 12 < 3 }) };
  const simulation = startMatch([player, player], { game });
  const clients = clientsOf(simulation);
  const [client] = clients;
  const stage = new Container();
  const counts = { undone: 0, resets: 0, interpolated: 0 };
  const views = createViews({
    create: ({ id }) => stage.addChild(new Container({ label: id })),
    update(sprite, shot, before) {
      sprite.x = shot.x;
      expect([shot.x, shot.x - 1]).toContain(before.x);
      counts.interpolated += shot.x - before.x;
    },
    destroy(sprite) {
      counts.undone += Number(sprite.x < 5);
      sprite.destroy();
    },
  });
  client.on("reset", () => {
    counts.resets += Number(stage.children.length > 0);
    views.clear();
    expect(stage.children).toEqual([]);
  });
  simulation.players[0].onFrame = () => {
    views.sync(client.state.shots, client.previous.shots);
    const shown = stage.children.map(({ label, x }) => `${label} ${x}`);
    expect(shown.sort()).toEqual(client.state.shots.map(({ id, x }) => `${id} ${x}`).sort());
  };
  simulation.run(5000);
  for (const each of clients) each.setReady(true);
  simulation.run(3000);

  expect(counts.resets).toBe(1);
  expect(Math.min(counts.undone, counts.interpolated)).toBeGreaterThan(10);
  const { id } = client.state.shots[0];
  expect(views.get(id).label).toBe(id);
});

test("an id that passes to another class gets a new view, and a missing or doubled id is named", () => {
  class Rock {
    id = 1;
  }
  const destroyed = [];
  const views = createViews({ create: (item) => item.constructor.name, destroy: (view) => destroyed.push(view) });
  views.sync(new Set([{ id: 1 }]));
  views.sync([new Rock()]);
  expect([views.get(1), destroyed]).toEqual(["Rock", ["Object"]]);
  expect(() => views.sync([new Rock(), {}])).toThrow("Item 1 of the list has no id");
  expect(() => views.sync([new Rock(), { id: 1 }])).toThrow("Item 1 of the list has the same id as another, 1");
});
