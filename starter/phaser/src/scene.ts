// What the player sees and hears. It reads the state and never changes it, so it may use all of Phaser.
import Phaser from "phaser";
import { type Client, createSmoother, type RenderInfo, type Types } from "rollroom";
import { GEM_PLACES, GEMS_TO_WIN, type game, type Hero } from "./game.ts";
import { MAP, WIDTH } from "./level.ts";
import { addSounds } from "./sounds.ts";

type State = Types<typeof game>["state"];

const SEATS = [0, 1, 2, 3];
/** public/heroes.svg has a row for each seat, with these columns. */
const POSES = { stand: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1], run: [2, 0, 3, 0], jump: [4], dizzy: [5] };
const COLUMNS = 6;
const FONT = { fontFamily: "system-ui", fontStyle: "bold", stroke: "#2b2852", strokeThickness: 4 };

export class Play extends Phaser.Scene {
  readonly #client: Client<Types<typeof game>>;
  /** Turns a rollback's correction into a short glide. */
  readonly #smoother = createSmoother({ snap: 100 });
  #seats: ReturnType<Play["addSeat"]>[] = [];
  #gems: Phaser.GameObjects.Image[] = [];

  constructor(client: Client<Types<typeof game>>) {
    super("play");
    this.#client = client;
  }

  preload(): void {
    for (const name of ["sky", "tiles", "gem"]) this.load.image(name, `${name}.svg`);
    this.load.spritesheet("heroes", "heroes.svg", { frameWidth: 40, frameHeight: 40 });
  }

  create(): void {
    this.add.image(0, 0, "sky").setOrigin(0);
    const map = this.make.tilemap(MAP);
    map.createLayer(0, map.addTilesetImage("tiles") ?? []);
    this.#gems = GEM_PLACES.map(({ x, y }) => this.add.image(x, y, "gem").setVisible(false));
    this.tweens.add({ targets: this.#gems, y: "-=6", duration: 700, ease: "Sine.inOut", yoyo: true, repeat: -1 });
    this.#seats = SEATS.map((seat) => this.addSeat(seat));

    addSounds(this);
    const fading = { lifespan: 450, speed: { min: 60, max: 180 }, scale: { start: 0.5, end: 0 }, emitting: false };
    const sparks = this.add.particles(0, 0, "gem", fading);
    // Each effect comes once, however often a rollback runs its frame.
    const stop = this.#client.on("effect", ({ type, data }) => {
      if (!this.sound.locked) this.sound.play(type);
      if (type !== "jump") sparks.explode(12, data.x, data.y);
      if (type === "stomp") this.cameras.main.shake(120, 0.004);
    });
    this.events.once("shutdown", stop);
  }

  /** Takes the place of `update`: it moves the sprites to where the state's bodies are. */
  show(state: State, frame: RenderInfo<State>): void {
    // After a reload, the match is there before `create` has run.
    if (this.#seats.length === 0) return;
    for (const [place, gem] of this.#gems.entries()) gem.setVisible(state.gems.includes(place));
    this.#smoother.begin(frame);
    for (const [seat, { sprite, name, badge, score }] of this.#seats.entries()) {
      const [before, hero] = [frame.previous, state].map(({ heroes }) => heroes.find((one) => one.seat === seat));
      for (const part of [sprite, name, badge, score]) part.setVisible(hero !== undefined);
      if (!hero) continue;
      const { x, y } = this.#smoother.place(seat, before?.body.position, hero.body.position);
      sprite.setPosition(x + hero.body.halfWidth, y + hero.body.height).setFlipX(hero.facing < 0);
      sprite.play(`${poseOf(hero)} ${seat}`, true);
      name.setPosition(sprite.x, y - 18).setText(seat === this.#client.seat ? "You" : "");
      score.setText(`${hero.gems} / ${GEMS_TO_WIN}`);
    }
  }

  private addSeat(seat: number) {
    for (const [pose, columns] of Object.entries(POSES)) {
      const frames = columns.map((column) => ({ key: "heroes", frame: seat * COLUMNS + column }));
      this.anims.create({ key: `${pose} ${seat}`, frames, frameRate: pose === "run" ? 14 : 6, repeat: -1 });
    }
    const left = WIDTH / 2 + 150 * (seat - 2) + 30;
    return {
      sprite: this.add.sprite(0, 0, "heroes").setOrigin(0.5, 1).setVisible(false),
      name: this.add.text(0, 0, "", { ...FONT, fontSize: 14 }).setOrigin(0.5),
      badge: this.add.image(left, 30, "heroes", seat * COLUMNS).setVisible(false),
      score: this.add.text(left + 24, 20, "", { ...FONT, fontSize: 22 }),
    };
  }
}

function poseOf({ body, dizzy }: Hero): keyof typeof POSES {
  if (dizzy > 0) return "dizzy";
  if (!body.blocked.down) return "jump";
  return Math.abs(body.velocity.x) > 20 ? "run" : "stand";
}
