import { Container, Graphics } from "pixi.js";

export const WIDTH = 640;
export const HEIGHT = 360;
export const stage = new Container();

export interface Input {
  turn: number;
  thrust: boolean;
  fire: boolean;
}

class Vec2 {
  x: number;
  y: number;

  constructor(x: number, y: number) {
    this.x = x;
    this.y = y;
  }

  static polar(angle: number, length: number) {
    return new Vec2(Math.cos(angle) * length, Math.sin(angle) * length);
  }

  get length() {
    return Math.hypot(this.x, this.y);
  }

  plus(other: Vec2, scale = 1) {
    return new Vec2(this.x + other.x * scale, this.y + other.y * scale);
  }
}

export class Entity {
  alive = true;
  velocity = new Vec2(0, 0);
  position: Vec2;
  radius: number;
  color: string;
  sprite: Graphics;

  constructor(position: Vec2, radius: number, color: string) {
    this.position = position;
    this.radius = radius;
    this.color = color;
    this.sprite = stage.addChild(new Graphics().circle(0, 0, radius).fill(color));
  }

  update() {
    const { x, y } = this.position.plus(this.velocity);
    this.position = new Vec2((x + WIDTH) % WIDTH, (y + HEIGHT) % HEIGHT);
  }

  touches(other: Entity) {
    return this.position.plus(other.position, -1).length < this.radius + other.radius;
  }
}

class Ship extends Entity {
  heading = 0;
  cooldown = 0;
  score = 0;

  steer({ turn, thrust }: Input) {
    this.heading += turn * 0.08;
    this.velocity = Vec2.polar(this.heading, thrust ? 0.2 : 0).plus(this.velocity, 0.96);
    this.cooldown--;
  }
}

class Bullet extends Entity {
  age = 0;
  owner: Ship;

  constructor(owner: Ship) {
    super(owner.position, 3, owner.color);
    this.owner = owner;
    this.velocity = Vec2.polar(owner.heading + (Math.random() - 0.5) * 0.2, 6);
    owner.cooldown = 10;
  }

  override update() {
    super.update();
    if (++this.age > 45) this.alive = false;
  }
}

class Enemy extends Entity {
  target: Ship;

  constructor(x: number, target: Ship) {
    super(new Vec2(x, 0), 10, "crimson");
    this.target = target;
  }

  override update() {
    const { x, y } = this.target.position.plus(this.position, -1);
    this.velocity = Vec2.polar(Math.atan2(y, x), 1.5);
    super.update();
    if (!this.touches(this.target)) return;
    this.target.score--;
    this.alive = false;
  }
}

export class World {
  ships = [new Ship(new Vec2(200, 180), 12, "gold"), new Ship(new Vec2(440, 180), 12, "cyan")];
  entities: Entity[] = [...this.ships];
  ticks = 0;

  update(inputs: readonly Input[]) {
    for (const [seat, ship] of this.ships.entries()) {
      ship.steer(inputs[seat]);
      if (inputs[seat].fire && ship.cooldown <= 0) this.add(new Bullet(ship));
    }
    if (++this.ticks % 40 === 0) {
      const target = this.ships[(this.ticks / 40) % 2];
      this.add(new Enemy(Math.random() * WIDTH, target));
    }
    for (const entity of this.entities) entity.update();
    for (const bullet of this.entities.filter((entity) => entity instanceof Bullet)) {
      const enemy = this.entities.find((entity) => entity instanceof Enemy && entity.alive && bullet.touches(entity));
      if (!enemy) continue;
      bullet.alive = enemy.alive = false;
      bullet.owner.score++;
    }
    for (const entity of this.entities) if (!entity.alive) entity.sprite.destroy();
    this.entities = this.entities.filter((entity) => entity.alive);
  }

  add(entity: Entity) {
    this.entities.push(entity);
  }
}
