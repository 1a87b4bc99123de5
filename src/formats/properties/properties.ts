import type { Storage } from '../../io/spill/budget.js';
import { keyOf } from '../../io/spill/records.js';
import { RowList } from '../../io/spill/row-list.js';
import { RowMap } from '../../io/spill/row-map.js';
import { RowSorter } from '../../io/spill/row-sorter.js';
import { field } from '../../values/field.js';
import { stringHash } from '../../values/hash.js';
import { Layout } from '../../values/layout.js';
import { HashOrder } from './hash-order.js';

export type Pair = [key: string, value: string];

/** Keys and their values, in the order of Java's Properties. They spill to disk, so there may be any number of them. */
export class Properties implements Iterable<Pair> {
  readonly #firstPairs: RowList;
  readonly #keys: RowMap;
  readonly #laterValues: RowMap;
  readonly #sorter: RowSorter;
  #order = new HashOrder();
  #hasLater = false;

  constructor(storage: Storage) {
    const key = keyOf(Layout.empty.add(field('key', 'String')).columns);
    this.#sorter = new RowSorter(storage, Layout.empty.add(field('place', 'Integer')).columns);
    this.#firstPairs = new RowList(storage);
    this.#keys = new RowMap(storage, key);
    this.#laterValues = new RowMap(storage, key);
  }

  /** Adds a pair if its key is new, and returns whether it was. */
  add(pair: Pair): boolean {
    if (!this.#keys.add(pair)) return false;
    this.#firstPairs.add(pair);
    this.#order.add(stringHash(pair[0]));
    return true;
  }

  /** Adds a pair, or replaces the value of its key. */
  set(pair: Pair): void {
    if (this.add(pair)) return;
    this.#laterValues.set(pair, pair);
    this.#hasLater = true;
  }

  clear(): void {
    for (const held of [this.#firstPairs, this.#keys, this.#laterValues]) held.clear();
    this.#order = new HashOrder();
    this.#hasLater = false;
  }

  *[Symbol.iterator](): Generator<Pair> {
    const places = this.#order.places();
    let number = 0;
    for (const pair of this.#firstPairs) {
      const latest = this.#hasLater ? this.#laterValues.get(pair) : undefined;
      this.#sorter.add([places[number++], ...(latest ?? pair)]);
    }
    for (const [, key, value] of this.#sorter.drain()) yield [key, value] as Pair;
  }
}
