import { rowComparator } from '../../values/compare-rows.js';
import type { Comparator } from '../../values/compare.js';
import type { Column } from '../../values/layout.js';
import type { Row } from '../../values/value.js';
import { tuning } from '../tuning.js';
import type { Storage } from './budget.js';
import { RecordSorter } from './record-sorter.js';
import { keyOf, RecordWriter, rowsOfRecords } from './records.js';

/** A collator gives no bytes to sort by, so rows with such a key are compared as rows. */
const isCollated = (keys: readonly Column[]): boolean =>
  keys.some(({ field }) => field.type === 'String' && field.collation >= 0);

/** Turns rows into the records that a `recordSorter` with the same keys takes. */
export function sortEncoder(keys: readonly Column[]): (rows: readonly Row[]) => Uint8Array {
  const writeKey = keyOf(isCollated(keys) ? [] : keys);
  const out = new RecordWriter(1024);
  return (rows) => {
    for (let i = 0; i < rows.length; i++) out.record(writeKey, rows[i], rows[i]);
    return out.take();
  };
}

export const recordSorter = (storage: Storage, keys: readonly Column[], unique = false): RecordSorter =>
  new RecordSorter(storage, { unique, compareRows: isCollated(keys) ? rowComparator(keys) : undefined });

/** A stable sort of any number of rows, by columns that are not lazy. Up to one batch is sorted without being encoded. */
export class RowSorter {
  readonly #records: RecordSorter;
  readonly #encode: (rows: readonly Row[]) => Uint8Array;
  readonly #compare: Comparator<Row>;
  readonly #batchRows = tuning.batchRows;
  readonly #latest: Row[] = [];
  #hasRecords = false;

  constructor(
    storage: Storage,
    keys: readonly Column[],
    private readonly unique = false,
  ) {
    this.#records = recordSorter(storage, keys, unique);
    this.#encode = sortEncoder(keys);
    this.#compare = rowComparator(keys);
  }

  add(row: Row): void {
    if (this.#latest.push(row) <= this.#batchRows) return;
    this.#records.add(this.#encode(this.#latest.splice(0)));
    this.#hasRecords = true;
  }

  /** Gives its rows in order. Once they have all been read, it is empty and can be used again. */
  *drain(): Generator<Row> {
    const rows = this.#latest.splice(0);
    if (this.#hasRecords) {
      this.#hasRecords = false;
      this.#records.add(this.#encode(rows));
      for (const chunk of this.#records.drain()) yield* rowsOfRecords(chunk);
    } else {
      rows.sort(this.#compare);
      yield* this.unique ? rows.filter((row, i) => !i || this.#compare(rows[i - 1], row)) : rows;
    }
  }
}
