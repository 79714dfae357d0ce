/** A binary heap from which any item can be removed. An item's key must not change while it is in the heap. */
export class Heap<Item> {
  readonly #keyOf: (item: Item) => number;
  readonly #items: Item[] = [];
  readonly #positions = new Map<Item, number>();

  constructor(keyOf: (item: Item) => number) {
    this.#keyOf = keyOf;
  }

  /** The item with the lowest key. */
  get first(): Item | undefined {
    return this.#items[0];
  }

  add(item: Item): void {
    this.#settle(item, this.#items.push(item) - 1);
  }

  delete(item: Item): void {
    const position = this.#positions.get(item);
    if (position === undefined) return;
    this.#positions.delete(item);
    const last = this.#items.pop() as Item;
    if (last !== item) this.#settle(last, position);
  }

  /** Moves a gap up or down from `start` until the item belongs in it. */
  #settle(item: Item, start: number): void {
    const key = this.#keyOf(item);
    const keyAt = (at: number) => (at < this.#items.length ? this.#keyOf(this.#items[at]) : Number.POSITIVE_INFINITY);
    let gap = start;
    for (;;) {
      const parent = (gap - 1) >> 1;
      const child = 2 * gap + (keyAt(2 * gap + 2) < keyAt(2 * gap + 1) ? 2 : 1);
      const next = gap > 0 && key < keyAt(parent) ? parent : keyAt(child) < key ? child : gap;
      if (next === gap) break;
      this.#put(this.#items[next], gap);
      gap = next;
    }
    this.#put(item, gap);
  }

  #put(item: Item, position: number): void {
    this.#items[position] = item;
    this.#positions.set(item, position);
  }
}
