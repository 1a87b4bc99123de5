import { rowComparator } from '../../values/compare-rows.js';
import type { Comparator } from '../../values/compare.js';
import type { Column } from '../../values/layout.js';
import type { LineWriter } from '../../values/line-writer.js';
import type { Row } from '../../values/value.js';
import { tuning } from '../tuning.js';
import type { Storage } from './budget.js';
import { RecordSorter } from './record-sorter.js';
import { keyOf, RecordWriter } from './records.js';
import { lineStorer } from './row-codec.js';
import { byKey, byRow, rowsInOrder, type RecordOrder } from './sort-records.js';

/** A collator gives no bytes to sort by, so rows with such a key are compared as rows. */
const isCollated = (keys: readonly Column[]): boolean =>
  keys.some(({ field }) => field.type === 'String' && field.collation >= 0);

export const orderOf = (keys: readonly Column[], unique: boolean): RecordOrder =>
  isCollated(keys) ? byRow(rowComparator(keys), unique) : byKey(unique);

/** Turns rows into records for the order of the same keys. With `writeLine`, it may store their lines in their place. */
export function sortEncoder(keys: readonly Column[], writeLine?: LineWriter): (rows: readonly Row[]) => Uint8Array {
  const writeKey = keyOf(isCollated(keys) ? [] : keys);
  const store = writeLine && !isCollated(keys) ? lineStorer(writeLine) : undefined;
  const out = new RecordWriter(1024);
  return (rows) => {
    for (let i = 0; i < rows.length; i++) out.record(writeKey, rows[i], rows[i], store);
    return out.take();
  };
}

/** A stable sort of any number of rows, by columns that are not lazy. Up to one batch is sorted without being encoded. */
export class RowSorter {
  readonly #order: RecordOrder;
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
    this.#order = orderOf(keys, unique);
    this.#records = new RecordSorter(storage, this.#order);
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
      for (const piece of this.#records.drain()) yield* rowsInOrder(piece, this.#order);
    } else {
      rows.sort(this.#compare);
      yield* this.unique ? rows.filter((row, i) => !i || this.#compare(rows[i - 1], row)) : rows;
    }
  }
}
