import { keyOf, RecordWriter } from '../../../io/spill/records.js';
import { RowReader, writeValue } from '../../../io/spill/row-codec.js';
import { ByteWriter } from '../../../values/byte-writer.js';
import { Decimal } from '../../../values/decimal.js';
import { Column, picker } from '../../../values/layout.js';
import type { Row, Value } from '../../../values/value.js';
import type { Decimals } from './accumulators.js';
import { asHashKey, indexesOf, isOneInteger } from '../rows/columns.js';
import type { Measure } from './measure.js';

/** One aggregate's values. They are numbers (with NaN for null) or decimals if all of them allow that, and otherwise encoded bytes. */
export type ValueColumn = Float64Array | Decimals | Uint8Array;

/** A single Integer key below this limit is used as an array index, which is much faster than a hash lookup. */
export const SMALL_KEYS = 1 << 22;
const ROWS_WORTH_AN_INDEX = 500;

/** A batch of rows that is ready to be grouped. It has each row's small key or key record, and each aggregate's values. */
export interface GroupChunk {
  count: number;
  keys: Int32Array | Uint8Array;
  columns: ValueColumn[];
}

function asSmallKeys(rows: Row[], index: number): Int32Array | undefined {
  const keys = new Int32Array(rows.length);
  for (let i = 0; i < rows.length; i++) {
    const key = rows[i][index];
    if (typeof key !== 'number' || key < 0 || key >= SMALL_KEYS) return undefined;
    keys[i] = key;
  }
  return keys;
}

function asNumbers(rows: Row[], index: number): Float64Array | undefined {
  let numbers: Float64Array | undefined;
  for (let i = 0; i < rows.length; i++) {
    const value = rows[i][index];
    if (value !== null && (typeof value !== 'number' || Number.isNaN(value))) return undefined;
    (numbers ??= new Float64Array(rows.length))[i] = value ?? NaN;
  }
  return numbers;
}

function asDecimals(rows: Row[], index: number): Decimals | undefined {
  let decimals: Decimals | undefined;
  for (let i = 0; i < rows.length; i++) {
    const value = rows[i][index];
    if (value !== null && !(value instanceof Decimal && typeof value.units === 'number')) return undefined;
    decimals ??= { units: new Float64Array(rows.length), scales: new Int32Array(rows.length) };
    decimals.units[i] = value ? (value.units as number) : NaN;
    decimals.scales[i] = value ? value.scale : 0;
  }
  return decimals;
}

export function groupEncoder(keys: readonly Column[], measures: readonly Measure[]): (rows: Row[]) => GroupChunk {
  const writeKey = keyOf(keys.map((key) => new Column(key.index, asHashKey(key.field))));
  const pickKeys = picker(indexesOf(keys));
  const records = new RecordWriter();
  const values = new ByteWriter();

  function encoded(rows: Row[], index: number): Uint8Array {
    values.length = 0;
    for (let i = 0; i < rows.length; i++) writeValue(rows[i][index], values);
    return values.take();
  }

  const columnOf = (rows: Row[], index: number): ValueColumn =>
    asNumbers(rows, index) ?? asDecimals(rows, index) ?? encoded(rows, index);

  function keyRecords(rows: Row[]): Uint8Array {
    for (let i = 0; i < rows.length; i++) records.record(writeKey, rows[i], pickKeys(rows[i]));
    return records.take();
  }

  function keysOf(rows: Row[]): GroupChunk['keys'] {
    const mayBeSmall = isOneInteger(keys) && rows.length >= ROWS_WORTH_AN_INDEX;
    return (mayBeSmall ? asSmallKeys(rows, keys[0].index) : undefined) ?? keyRecords(rows);
  }

  function valuesOf(rows: Row[], { read, directIndex }: Measure): ValueColumn {
    // Calling `read` for each value would take longer than all the other work here.
    if (directIndex !== undefined) return columnOf(rows, directIndex);
    const converted = rows.map((row) => [read(row)]);
    return columnOf(converted, 0);
  }

  return (rows) => ({
    count: rows.length,
    keys: keysOf(rows),
    columns: measures.map((measure) => valuesOf(rows, measure)),
  });
}

export const chunkBytes = ({ keys, columns }: GroupChunk): number =>
  columns.reduce((sum, column) => sum + ('units' in column ? column.units : column).byteLength, keys.byteLength);

/** Gives a column's values in turn. */
export function columnReader(column: ValueColumn): () => Value {
  if (column instanceof Uint8Array) {
    const reader = new RowReader(column);
    return () => reader.value();
  }
  let at = -1;
  if (column instanceof Float64Array) return () => (Number.isNaN(column[++at]) ? null : column[at]);
  const { units, scales } = column;
  return () => (Number.isNaN(units[++at]) ? null : new Decimal(units[at], scales[at]));
}
