import type { Claim, Storage } from '../../../io/spill/budget.js';
import { KeyTable } from '../../../io/spill/key-table.js';
import { keyOf, readerOf, RecordWriter, seekRow, wordsOf, type KeyWriter } from '../../../io/spill/records.js';
import { RowList } from '../../../io/spill/row-list.js';
import { RowSorter } from '../../../io/spill/row-sorter.js';
import { field, type Field } from '../../../values/field.js';
import { placesInOrder } from '../../../values/radix-sort.js';
import { Column, joined, nullRow } from '../../../values/layout.js';
import type { Row, Value } from '../../../values/value.js';
import type { Aggregator } from './accumulators.js';
import { changeDetector, columnsOf, asHashKey } from '../rows/columns.js';
import { chunkBytes, columnReader, SMALL_KEYS, type GroupChunk, type ValueColumn } from './group-chunk.js';
import { bucketsFor, rowHasher } from '../rows/hash-map-order.js';

/** An estimate of the memory for one group, for an aggregator that does not report it. */
const BYTES_PER_AGGREGATE = 32;
const HASH_BYTES = 8;
/** Kettle makes its map for 5,000 keys, which Java rounds up. */
const FIRST_CAPACITY = 8192;

const GROUPS_PER_PASS = 1 << 17;
const GROUPS_AT_A_TIME = 128;
const BYTES_PER_CHUNK = 1024;
const WAITING_BYTES_PER_GROUP = 32;
const MOST_WAITING_BYTES = 6 << 20;

/** Some groups in output order, with the places of their keys in the table and those results that are plain numbers. */
interface Picked {
  groups: Int32Array;
  places: Int32Array;
  numbers: (Float64Array | undefined)[];
}

/** A typed array's own `map` is never inlined, and takes three times as long. */
function mapped(numbers: ArrayLike<number>, change: (each: number) => number): Int32Array {
  const result = new Int32Array(numbers.length);
  for (let i = 0; i < result.length; i++) result[i] = change(numbers[i]);
  return result;
}

function aggregate(aggregator: Aggregator, groups: Int32Array, column: ValueColumn, overflowing: Row[]): void {
  if (!overflowing.length) {
    if (column instanceof Float64Array && aggregator.addNumbers) return aggregator.addNumbers(groups, column);
    if ('units' in column && aggregator.addDecimals) return aggregator.addDecimals(groups, column);
  }
  const next = columnReader(column);
  for (let i = 0; i < groups.length; i++) {
    if (groups[i] >= 0) aggregator.add(groups[i], next());
    else overflowing[~groups[i]].push(next());
  }
}

/**
 * Groups rows that come in any order. Values are aggregated in the order of their rows, on which a sum of doubles
 * depends. Once the memory budget is used up, the rows of new groups go to a sorter and are aggregated at the end.
 */
export class HashGroups {
  readonly #table = new KeyTable();
  readonly #claim: Claim;
  readonly #groupBytes: number;
  readonly #keyColumns: Column[];
  readonly #writeKey: KeyWriter;
  readonly #hashOf: (keys: Row) => number;
  /** Java's hash of each group's keys. It is computed when the group is added, while the other threads are still busy. */
  #hashes: number[] = [];
  readonly #record = new RecordWriter(64);
  /** For each small key, its group's number plus one. Only the pages that are written use memory. */
  #smallGroups: Int32Array | undefined;
  readonly #waiting: GroupChunk[] = [];
  #waitingBytes = 0;
  /** The rows of groups that did not fit in memory. Each has the keys, a row number, and the aggregates' values. */
  #overflow: RowSorter | undefined;
  #overflowRows = 0;

  constructor(
    private readonly storage: Storage,
    private readonly keyFields: readonly Field[],
    private readonly aggregators: readonly Aggregator[],
  ) {
    this.#claim = storage.claim();
    this.#groupBytes = aggregators.reduce((sum, { groupBytes = BYTES_PER_AGGREGATE }) => sum + groupBytes, HASH_BYTES);
    this.#keyColumns = columnsOf(keyFields.map(asHashKey));
    this.#hashOf = rowHasher(keyFields);
    this.#writeKey = keyOf(this.#keyColumns);
  }

  add(chunk: GroupChunk): void {
    this.#waiting.push(chunk);
    this.#waitingBytes += chunkBytes(chunk) + BYTES_PER_CHUNK;
    if (this.#waitingBytes >= Math.min(MOST_WAITING_BYTES, WAITING_BYTES_PER_GROUP * this.#table.size))
      this.#aggregateWaiting();
  }

  /** Computes one aggregate at a time for many rows, so that its values stay in the CPU's cache. */
  #aggregateWaiting(): void {
    const overflowing: Row[] = [];
    const chunks = this.#waiting.splice(0).map(({ count, keys, columns }) => ({
      groups:
        keys instanceof Int32Array
          ? this.#groupsOfSmall(keys, overflowing)
          : this.#groupsOf(wordsOf(keys), count, overflowing),
      columns,
    }));
    this.#waitingBytes = 0;
    for (const [index, aggregator] of this.aggregators.entries())
      for (const { groups, columns } of chunks) aggregate(aggregator, groups, columns[index], overflowing);
    for (const row of overflowing) (this.#overflow ??= new RowSorter(this.storage, this.#keyColumns)).add(row);
  }

  #groupsOf(words: Int32Array, count: number, overflowing: Row[]): Int32Array {
    const table = this.#table;
    const groups = table.findAll(words, count);
    for (let i = 0, at = 0; i < count; i++, at += words[at])
      groups[i] = groups[i] ? table.numberAt(groups[i]) : this.#groupOf(words, at, overflowing);
    return groups;
  }

  #groupsOfSmall(keys: Int32Array, overflowing: Row[]): Int32Array {
    const known = (this.#smallGroups ??= new Int32Array(SMALL_KEYS));
    const groups = new Int32Array(keys.length);
    for (let i = 0; i < keys.length; i++) groups[i] = known[keys[i]] - 1;
    for (let i = 0; i < keys.length; i++) {
      if (groups[i] >= 0) continue;
      const key = [keys[i]];
      groups[i] = this.#groupOf(this.#record.only(this.#writeKey, key, key), 0, overflowing);
      known[keys[i]] = Math.max(groups[i] + 1, 0);
    }
    return groups;
  }

  /** The number of a key's group. If a new group does not fit, this adds a row to `overflowing` and gives `~index` of that row. */
  #groupOf(words: Int32Array, at: number, overflowing: Row[]): number {
    const place = this.#table.find(words, at) || this.#addGroup(words, at);
    return place ? this.#table.numberAt(place) : -overflowing.push(this.#overflowRow(words, at));
  }

  /** Gives a row of keys and results for each group, in batches, in the order of Kettle's hash map. */
  *drain(): Generator<Row[]> {
    this.#aggregateWaiting();
    this.#smallGroups = undefined;
    yield* this.#overflow ? this.#drainWithOverflow(this.#overflow) : this.#drainMemory();
    for (const part of [this.#table, ...this.aggregators]) part.clear();
    this.#hashes = [];
    this.#claim.release();
  }

  #addGroup(words: Int32Array, at: number): number {
    if (this.#overflowRows) return 0;
    const place = this.#table.add(words, at, this.#claim, this.#groupBytes);
    if (place) this.#hashes.push(this.#hashOf(this.#table.readerAt(place).row()));
    return place;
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

  *#drainMemory(): Generator<Row[]> {
    const places = this.#table.places();
    const order = placesInOrder(mapped(this.#hashes, bucketsFor(places.length, FIRST_CAPACITY)));
    for (let first = 0; first < order.length; first += GROUPS_PER_PASS) {
      // A column at a time, as in `#aggregateWaiting`.
      const groups = order.subarray(first, first + GROUPS_PER_PASS);
      const numbers = this.aggregators.map((aggregator) => aggregator.numbersOf?.(groups));
      const picked = { groups, numbers, places: mapped(groups, (group) => places[group]) };
      for (let start = 0; start < groups.length; start += GROUPS_AT_A_TIME)
        yield this.#rowsOf(picked, start, Math.min(start + GROUPS_AT_A_TIME, groups.length));
    }
  }

  #rowsOf({ groups, places, numbers }: Picked, start: number, end: number): Row[] {
    const { aggregators } = this;
    const results = nullRow(aggregators.length);
    const rows: Row[] = [];
    this.#table.prefetch(places.subarray(start, end));
    for (let at = start; at < end; at++) {
      for (let i = 0; i < aggregators.length; i++) {
        const number = numbers[i]?.[at] ?? NaN;
        results[i] = Number.isNaN(number) ? aggregators[i].result(groups[at]) : number;
      }
      rows.push(joined(this.#table.readerAt(places[at]).row(), results));
    }
    return rows;
  }

  *#drainWithOverflow(overflow: RowSorter): Generator<Row[]> {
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
    const bucketOf = bucketsFor(results.size, FIRST_CAPACITY);
    const integer = field('', 'Integer');
    const ordered = new RowSorter(this.storage, [new Column(size + 1, integer), new Column(size, integer)]);
    for (const row of results) ordered.add([...row, bucketOf(this.#hashOf(row))]);
    results.clear();
    for (const row of ordered.drain()) yield [row.slice(0, size)];
  }
}
