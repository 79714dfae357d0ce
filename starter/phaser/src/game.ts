// The rules: Phaser's Arcade physics and a tile map, with no scene. Every browser runs them, and so does the server.
import { axis, button, defineGame, json } from "rollroom";
import { addBody, arcadeClasses, createTileLayer, createWorld, type Phaser } from "rollroom/phaser";
import { HEIGHT, MAP, placesOf, TILES, WIDTH } from "./level.ts";

export const GEMS_TO_WIN = 20;
export const GEM_PLACES = placesOf("*");
const SPEED = { run: 250, jump: 680, shortJump: 300, bounce: 480, fall: 800 };
/** A hero may still jump for this many frames after leaving a ledge. */
const LEDGE_FRAMES = 6;
const DIZZY_FRAMES = 60;

// The level never changes, so it is outside the state.
const ground = createTileLayer(MAP).setCollision([TILES.grass, TILES.earth]);
ground.forEachTile((tile) => tile.index === TILES.plank && tile.setCollision(false, false, true, false));

function newHero(world: Phaser.Physics.Arcade.World, seat: number) {
  const [{ x, y }] = placesOf(`${seat}`);
  const body = addBody(world, x - 12, y - 14, 24, 30).setCollideWorldBounds(true);
  body.setMaxVelocity(SPEED.run, SPEED.fall).setDragX(2000);
  return { body, seat, gems: 0, facing: x < WIDTH / 2 ? 1 : -1, ledge: 0, dizzy: 0, heldJump: false };
}
export type Hero = ReturnType<typeof newHero>;

export const game = defineGame({
  name: "gem-hop",
  version: 1,
  seats: { min: 2, max: 4 },
  dropIn: true,
  input: { run: axis(), jump: button() },
  effects: json<Record<"jump" | "gem" | "stomp", { x: number; y: number }>>(),
  result: json<{ winner: number }>(),
  classes: arcadeClasses,
  exactMath: true,

  init(ctx) {
    const world = createWorld({ width: WIDTH, height: HEIGHT, gravity: { x: 0, y: 1800 } });
    const heroes = ctx.seats.flatMap((status, seat) => (status === "empty" ? [] : newHero(world, seat)));
    return { world, heroes, gems: ctx.random.shuffle([...GEM_PLACES.keys()]).slice(0, 3) };
  },

  step(state, inputs, ctx) {
    const { world, gems } = state;
    for (const { seat, body } of state.heroes) if (ctx.left.includes(seat)) world.remove(body);
    state.heroes = state.heroes.filter(({ seat }) => !ctx.left.includes(seat));
    for (const seat of ctx.joined) state.heroes.push(newHero(world, seat));
    const emit = (type: "jump" | "gem" | "stomp", { body, seat }: Hero) =>
      ctx.emit(type, { x: body.center.x, y: body.center.y }, { key: seat });

    for (const hero of state.heroes) if (steer(hero, inputs[hero.seat])) emit("jump", hero);
    world.singleStep();

    for (const hero of state.heroes) {
      world.collide(hero.body, ground);
      for (const other of state.heroes) if (stomp(world, hero, other)) emit("stomp", other);
      const touched = gems.findIndex((place) => hero.body.center.distance(GEM_PLACES[place]) < 28);
      if (touched >= 0) {
        gems[touched] = ctx.random.pick([...GEM_PLACES.keys()].filter((place) => !gems.includes(place)));
        hero.gems++;
        emit("gem", hero);
      }
      if (hero.gems >= GEMS_TO_WIN) ctx.end({ winner: hero.seat });
    }
  },

  /** Makes for the nearest gem, and now and then wanders off, so that it never stays stuck. */
  bot({ heroes, gems }, seat, { frame }) {
    const center = heroes.find((hero) => hero.seat === seat)?.body.center;
    if (!center) return {};
    const [gem] = gems.map((place) => GEM_PLACES[place]).sort((a, b) => center.distance(a) - center.distance(b));
    const beat = frame + 53 * seat;
    const run = beat % 240 < 50 ? (beat % 480 < 240 ? 1 : -1) : Math.sign(Math.trunc((gem.x - center.x) / 12));
    return { run, jump: gem.y < center.y && beat % 45 < 25 };
  },
});

/** Returns whether the hero jumped. */
function steer(hero: Hero, input: { run: number; jump: boolean }): boolean {
  const { body } = hero;
  const run = hero.dizzy > 0 ? 0 : input.run;
  hero.dizzy = Math.max(0, hero.dizzy - 1);
  hero.ledge = body.blocked.down ? LEDGE_FRAMES : Math.max(0, hero.ledge - 1);
  hero.facing = Math.sign(run) || hero.facing;
  body.setAccelerationX(2400 * run);

  const jumps = input.jump && !hero.heldJump && hero.ledge > 0 && hero.dizzy === 0;
  if (jumps) {
    body.setVelocityY(-SPEED.jump);
    hero.ledge = 0;
  } else if (hero.heldJump && !input.jump) body.setVelocityY(Math.max(body.velocity.y, -SPEED.shortJump));
  hero.heldJump = input.jump;
  return jumps;
}

/** Returns whether the hero has landed on the other's head. */
function stomp(world: Phaser.Physics.Arcade.World, hero: Hero, other: Hero): boolean {
  const isAbove = hero.body.velocity.y > 0 && hero.body.bottom < other.body.center.y;
  if (!isAbove || other.dizzy > 0 || !world.overlap(hero.body, other.body)) return false;
  const stolen = Math.min(1, other.gems);
  hero.body.setVelocityY(-SPEED.bounce);
  hero.gems += stolen;
  other.gems -= stolen;
  other.dizzy = DIZZY_FRAMES;
  return true;
}
