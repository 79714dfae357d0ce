export { addBody, addStaticBody, arcadeClasses, createWorld } from "./arcade.ts";
export { Phaser } from "./phaser.ts";
export { createTileLayer, type TileGrid } from "./tiles.ts";
