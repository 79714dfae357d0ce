/** Items filed by their kind of game and by a number of seats. Each shelf keeps the order in which they were added. */
export class Shelves<Item> {
  readonly #kinds = new Map<string, Map<number, Set<Item>>>();
  readonly #places = new Map<Item, { kind: string; seats: number }>();

  add(kind: string, seats: number, item: Item): void {
    const shelves = this.#kinds.get(kind) ?? new Map<number, Set<Item>>();
    this.#kinds.set(kind, shelves.set(seats, (shelves.get(seats) ?? new Set<Item>()).add(item)));
    this.#places.set(item, { kind, seats });
  }

  delete(item: Item): void {
    const place = this.#places.get(item);
    if (!place) return;
    const shelves = this.#kinds.get(place.kind) as Map<number, Set<Item>>;
    const shelf = shelves.get(place.seats) as Set<Item>;
    this.#places.delete(item);
    shelf.delete(item);
    if (shelf.size === 0) shelves.delete(place.seats);
    if (shelves.size === 0) this.#kinds.delete(place.kind);
  }

  /** The first item that suits from each shelf in a range of seats, the fewest seats first. */
  firstOfEach(kind: string, fewest: number, most: number, suits: (item: Item) => boolean): Item[] {
    const shelves = this.#kinds.get(kind);
    const found: Item[] = [];
    for (let seats = fewest; seats <= most; seats++) {
      for (const item of shelves?.get(seats) ?? []) {
        if (!suits(item)) continue;
        found.push(item);
        break;
      }
    }
    return found;
  }
}
