import { keyOf, RecordWriter } from '../../../files/held/records.js';
import { RowReader, writeValue } from '../../../files/row-codec.js';
import { ByteWriter } from '../../../values/byte-writer.js';
import { Decimal } from '../../../values/decimal.js';
import { Column, picker } from '../../../values/layout.js';
import type { Row, Value } from '../../../values/value.js';
import type { Decimals } from './accumulators.js';
import { indexesOf, unmarked } from './columns.js';

type Reader = (row: Row) => Value;

/** One aggregate's values: numbers with NaN for null, or decimals, where they all allow it, and otherwise encoded. */
type ValueColumn = Float64Array | Decimals | Uint8Array;

/** A batch of rows, ready to be grouped: a record of each one's keys, and for each aggregate its values. */
export interface GroupChunk {
  count: number;
  keys: Uint8Array;
  columns: ValueColumn[];
}

function asNumbers(rows: Row[], read: Reader): Float64Array | undefined {
  let numbers: Float64Array | undefined;
  for (let i = 0; i < rows.length; i++) {
    const value = read(rows[i]);
    if (value !== null && (typeof value !== 'number' || Number.isNaN(value))) return undefined;
    (numbers ??= new Float64Array(rows.length))[i] = value ?? NaN;
  }
  return numbers;
}

function asDecimals(rows: Row[], read: Reader): Decimals | undefined {
  let decimals: Decimals | undefined;
  for (let i = 0; i < rows.length; i++) {
    const value = read(rows[i]);
    if (value !== null && !(value instanceof Decimal && typeof value.units === 'number')) return undefined;
    decimals ??= { units: new Float64Array(rows.length), scales: new Int32Array(rows.length) };
    decimals.units[i] = value ? (value.units as number) : NaN;
    decimals.scales[i] = value ? value.scale : 0;
  }
  return decimals;
}

export function groupEncoder(keys: readonly Column[], readers: readonly Reader[]): (rows: Row[]) => GroupChunk {
  const writeKey = keyOf(keys.map((key) => new Column(key.index, unmarked(key.field))));
  const pickKeys = picker(indexesOf(keys));
  const [records, values] = [new RecordWriter(), new ByteWriter()];

  function encoded(rows: Row[], read: Reader): Uint8Array {
    values.length = 0;
    for (let i = 0; i < rows.length; i++) writeValue(read(rows[i]), values);
    return values.take();
  }

  return (rows) => {
    for (let i = 0; i < rows.length; i++) records.record(writeKey, rows[i], pickKeys(rows[i]));
    return {
      count: rows.length,
      keys: records.take(),
      columns: readers.map((read) => asNumbers(rows, read) ?? asDecimals(rows, read) ?? encoded(rows, read)),
    };
  };
}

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
