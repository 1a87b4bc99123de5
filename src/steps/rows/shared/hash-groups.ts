import type { Claim, Storage } from '../../../files/held/budget.js';
import { KeyTable } from '../../../files/held/key-table.js';
import { keyOf, readerOf, RecordWriter, seekRow, wordsOf } from '../../../files/held/records.js';
import { RowList } from '../../../files/held/row-list.js';
import { RowSorter } from '../../../files/held/row-sorter.js';
import { RowReader, writeValue } from '../../../files/row-codec.js';
import { ByteWriter } from '../../../values/byte-writer.js';
import { field, type Field } from '../../../values/field.js';
import { Column, picker } from '../../../values/layout.js';
import type { Row, Value } from '../../../values/value.js';
import type { Aggregator } from './aggregators.js';
import { changeDetector, columnsOf, indexesOf, unmarked } from './columns.js';
import { rowBuckets } from './hash-map-order.js';

/** A batch of rows, ready to be grouped: a record of each one's keys, and for each aggregate its values. */
export interface GroupChunk {
  count: number;
  keys: Uint8Array;
  values: Uint8Array;
}

/** A guess at the memory that one aggregate takes for one group. */
const BYTES_PER_AGGREGATE = 40;

export function groupEncoder(keys: readonly Column[], readers: ((row: Row) => Value)[]): (rows: Row[]) => GroupChunk {
  const writeKey = keyOf(keys.map((key) => new Column(key.index, unmarked(key.field))));
  const pickKeys = picker(indexesOf(keys));
  const [records, values] = [new RecordWriter(), new ByteWriter()];
  return (rows) => {
    records.length = values.length = 0;
    for (let i = 0; i < rows.length; i++) records.record(writeKey, rows[i], pickKeys(rows[i]));
    for (const read of readers) for (let i = 0; i < rows.length; i++) writeValue(read(rows[i]), values);
    return { count: rows.length, keys: records.take(), values: values.take() };
  };
}

/**
 * Groups rows that come in any order. Values are aggregated in the order of their rows, on which a sum of doubles
 * depends. Once the budget is spent, the rows of further groups are sorted and aggregated at the end.
 */
export class HashGroups {
  readonly #table = new KeyTable();
  readonly #claim: Claim;
  readonly #keyColumns: Column[];
  /** Rows of keys, then a row number, then the aggregates' values. */
  #overflow: RowSorter | undefined;
  #overflowRows = 0;

  constructor(
    private readonly storage: Storage,
    private readonly keyFields: readonly Field[],
    private readonly aggregators: readonly Aggregator[],
  ) {
    this.#claim = storage.claim();
    this.#keyColumns = columnsOf(keyFields.map(unmarked));
  }

  add({ count, keys, values }: GroupChunk): void {
    const words = wordsOf(keys);
    const table = this.#table;
    const groups = new Int32Array(count);
    const overflowing: Row[] = [];
    for (let i = 0, at = 0; i < count; i++, at += words[at]) {
      const place = table.find(words, at) || this.#addGroup(words, at);
      groups[i] = place ? table.numberAt(place) : -overflowing.push(this.#overflowRow(words, at));
    }
    const reader = new RowReader(values);
    for (const aggregator of this.aggregators) {
      for (let i = 0; i < count; i++) {
        if (groups[i] >= 0) aggregator.add(groups[i], reader.value());
        else overflowing[~groups[i]].push(reader.value());
      }
    }
    for (const row of overflowing) (this.#overflow ??= new RowSorter(this.storage, this.#keyColumns)).add(row);
  }

  /** A row of keys and results for each group, in the order of Kettle's hash map. */
  *drain(): Generator<Row> {
    yield* this.#overflow ? this.#drainWithOverflow(this.#overflow) : this.#drainMemory();
    this.#claim.release();
  }

  #addGroup(words: Int32Array, at: number): number {
    if (this.#overflowRows) return 0;
    return this.#table.add(words, at, this.#claim, BYTES_PER_AGGREGATE * this.aggregators.length);
  }

  #overflowRow(words: Int32Array, at: number): Row {
    const row = seekRow(readerOf(words), words, at).row();
    row.push(this.#table.size + this.#overflowRows++);
    return row;
  }

  #withResults(keys: Row, group: number): Row {
    for (const aggregator of this.aggregators) keys.push(aggregator.result(group));
    return keys;
  }

  *#drainMemory(): Generator<Row> {
    const table = this.#table;
    const places = table.places();
    const bucketOf = rowBuckets(this.keyFields, table.size);
    const order = new Float64Array(table.size);
    places.forEach((place, group) => (order[group] = bucketOf(table.readerAt(place).row()) * table.size + group));
    for (const position of order.sort()) {
      const group = position % table.size;
      yield this.#withResults(table.readerAt(places[group]).row(), group);
    }
  }

  *#drainWithOverflow(overflow: RowSorter): Generator<Row> {
    const results = new RowList(this.storage);
    const keep = (keys: Row, group: number, order: Value): void =>
      results.add([...this.#withResults(keys, group), order]);
    this.#table.places().forEach((place, group) => keep(this.#table.readerAt(place).row(), group, group));

    const keyCount = this.keyFields.length;
    const hasChanged = changeDetector(this.#keyColumns);
    let first: Row | undefined;
    for (const row of overflow.drain()) {
      if (hasChanged(row) || !first) {
        if (first) keep(first.slice(0, keyCount), 0, first[keyCount]);
        for (const aggregator of this.aggregators) aggregator.clear();
        first = row;
      }
      this.aggregators.forEach((aggregator, i) => aggregator.add(0, row[keyCount + 1 + i]));
    }
    if (first) keep(first.slice(0, keyCount), 0, first[keyCount]);

    const size = keyCount + this.aggregators.length;
    const bucketOf = rowBuckets(this.keyFields, results.size);
    const whole = field('', 'Integer');
    const ordered = new RowSorter(this.storage, [new Column(size + 1, whole), new Column(size, whole)]);
    for (const row of results) ordered.add([...row, bucketOf(row)]);
    results.clear();
    for (const row of ordered.drain()) yield row.slice(0, size);
  }
}
