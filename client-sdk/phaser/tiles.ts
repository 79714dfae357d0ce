import { RollroomError } from "../../core/errors.ts";
import { Phaser } from "./phaser.ts";

/** A map as rows of tile indexes, with -1 for no tile. Phaser's `make.tilemap` takes the same. */
export interface TileGrid {
  /** The rows, from the top. */
  data: number[][];
  /** In pixels. */
  tileWidth: number;
  /** In pixels. */
  tileHeight: number;
}

/** All that a layer asks of its scene when nothing draws it. */
const NO_SCENE = {
  sys: { queueDepthSort() {}, displayList: { add() {} } },
  cameras: { main: { scrollX: 0, scrollY: 0 } },
} as unknown as Phaser.Scene;

/**
 * A layer of a tile map for the rules to collide with, from a grid or from the JSON that Tiled exports. Make it once,
 * outside the state, and never change it in `step`.
 */
export function createTileLayer(
  map: TileGrid | { layers: unknown[] },
  layer: string | number = 0,
): Phaser.Tilemaps.TilemapLayer {
  const { Parsers, Tilemap } = Phaser.Tilemaps;
  const mapData =
    "layers" in map
      ? Parsers.Tiled.ParseJSONTiled("map", map, false)
      : Parsers.Parse2DArray("map", map.data, map.tileWidth, map.tileHeight, false);
  const tilemap = new Tilemap(NO_SCENE, mapData as Phaser.Tilemaps.MapData);
  if (tilemap.getLayerIndex(layer) === null) {
    const problem = `The map has no tile layer ${JSON.stringify(layer)}.`;
    throw new RollroomError("bad_option", `${problem} It has ${tilemap.getTileLayerNames().join(", ")}.`);
  }
  return tilemap.createLayer(layer, tilemap.tilesets) as Phaser.Tilemaps.TilemapLayer;
}
