import type { Storage } from '../../../io/spill/budget.js';
import { keyOf } from '../../../io/spill/records.js';
import { RowList } from '../../../io/spill/row-list.js';
import { RowMap } from '../../../io/spill/row-map.js';
import { rowComparator } from '../../../values/compare-rows.js';
import type { Comparator } from '../../../values/compare.js';
import type { Field } from '../../../values/field.js';
import { formatter } from '../../../values/format.js';
import type { Row } from '../../../values/value.js';
import { columnsOf } from '../rows/columns.js';

export const orderDifference =
  'If the inputs are not sorted in the same order, and a key misses its match because of that, the step fails. Kettle gives wrong rows. Naming one step as two inputs is an error too. Kettle deals its rows out between them.';

/**
 * Fails a merge when a key that found no match turns out to have one. That can happen only if keys are out of order.
 * Until one is, the guard only appends the keys to a list. From then on, it looks each key up in a map.
 */
export class OrderGuard {
  readonly #compare: Comparator<Row>;
  /** Each key, followed by a bit for each stream that had it. */
  readonly #listed: RowList;
  #earlier: RowMap | undefined;
  #previous: Row | undefined;

  /** With `pairsRows`, a row matches only one other row, so a key that was matched may come again without a match. */
  constructor(
    private readonly storage: Storage,
    private readonly keyFields: readonly Field[],
    private readonly streamNames: readonly string[],
    private readonly pairsRows: boolean,
  ) {
    this.#compare = rowComparator(columnsOf(keyFields));
    this.#listed = new RowList(storage);
  }

  /** Records the merge's next key. `streams` has a bit for each stream that has rows with it. The guard keeps and extends `key`. */
  record(key: Row, streams: number): void {
    key[this.keyFields.length] = streams;
    if (!this.#earlier && this.#previous && this.#compare(this.#previous, key) >= 0) {
      this.#earlier = new RowMap(this.storage, keyOf(columnsOf(this.keyFields)));
      for (const each of this.#listed) this.#earlier.set(each, each.slice(-1));
      this.#listed.clear();
    }
    if (!this.#earlier) {
      this.#previous = key;
      this.#listed.add(key);
      return;
    }

    const before = (this.#earlier.get(key)?.[0] ?? streams) as number;
    const missed = this.pairsRows ? streams & ~before : streams ^ before;
    if (missed) this.#fail(key, missed);
    this.#earlier.set(key, [streams]);
  }

  #fail(key: Row, streams: number): never {
    const text = this.keyFields.map((field, i) => `${field.name}=${formatter(field)(key[i]) ?? 'null'}`).join(', ');
    const name = this.streamNames[31 - Math.clz32(streams)];
    throw new Error(
      `The inputs are not sorted in the same order: the key ${text} of "${name}" missed its match. ` +
        'Sort each input on its keys with a Sort rows step.',
    );
  }
}
