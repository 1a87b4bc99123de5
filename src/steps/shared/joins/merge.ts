import type { Step } from '../../../sdk/index.js';
import { RowList } from '../../../io/spill/row-list.js';
import { rowComparator } from '../../../values/compare-rows.js';
import { converter } from '../../../values/convert.js';
import { materialized, type Field } from '../../../values/field.js';
import type { Column, Layout } from '../../../values/layout.js';
import { namesOf } from '../../../values/names.js';
import { rowMaker } from '../../../values/unroll.js';
import type { Row, Value } from '../../../values/value.js';
import { columnsNamed } from '../rows/columns.js';
import type { Cursor } from './cursor.js';
import { OrderGuard } from './order-guard.js';
import { putRows } from '../rows/put-rows.js';
import { storageOf } from '../rows/storage.js';
import type { Names } from '../flows.js';

/** One of the sorted streams of a merge. */
export interface MergeInput {
  name: string;
  cursor: Cursor;
  layout: Layout;
  keys: Names;
}

/** The fields in whose types the keys are compared. They are the first stream's, but a Number is used in place of an Integer. */
function commonFields(keys: readonly Column[][]): Field[] {
  return keys[0].map(({ field }, i) => {
    const number = keys.find((columns) => columns[i].field.type === 'Number')?.[i].field;
    return materialized(field.type === 'Integer' && number ? number : field);
  });
}

/** Makes a row of the keys, with one more place at the end for the `OrderGuard` to use. */
function keyReader(columns: readonly Column[], fields: readonly Field[]): (row: Row) => Row {
  const readers = columns.map((column, i) => {
    const read = column.reader();
    if (column.field.type === fields[i].type) return read;
    const convert = converter(materialized(column.field), fields[i]);
    return (row: Row): Value => convert(read(row));
  });
  return rowMaker([...readers, () => null]);
}

/**
 * Reads sorted streams side by side. For each key, lowest first, it calls `combine` with every stream's rows that have
 * that key, and outputs the result. Some of those lists may be empty. `combine` may also put a few rows itself.
 */
export async function mergeByKey(
  step: Step,
  inputs: readonly MergeInput[],
  combine: (matches: readonly RowList[]) => Iterable<Row> | undefined,
  { pairsRows = false } = {},
): Promise<void> {
  const storage = storageOf(step);
  const matches = inputs.map(() => new RowList(storage));
  for (const { cursor } of inputs) await cursor.load();

  // As in Kettle, an empty stream does not need its key fields. If the lists of keys differ in length, the extra keys are ignored.
  const nonEmpty = inputs.filter(({ cursor }) => cursor.row);
  if (!nonEmpty.length) return;
  const repeated = inputs.find(({ name }, i) => namesOf(inputs).indexOf(name) < i);
  if (repeated) throw new Error(`The step "${repeated.name}" is named as two inputs. Copy its rows to two steps.`);
  const keyCount = Math.min(...nonEmpty.map(({ keys }) => keys.length));
  const keys = nonEmpty.map((input) => columnsNamed(input.layout, input.keys).slice(0, keyCount));
  const fields = commonFields(keys);
  const names = namesOf(nonEmpty);
  const guard = nonEmpty.length > 1 ? new OrderGuard(storage, fields, names, pairsRows) : undefined;
  const sides = nonEmpty.map((input, i) => ({
    cursor: input.cursor,
    rows: matches[inputs.indexOf(input)],
    readKey: keyReader(keys[i], fields),
    compareWith: keys.map((other) => rowComparator(keys[i], other)),
  }));

  for (;;) {
    // `holders` has a bit for each side whose next row has the lowest key.
    let lowest = -1;
    let holders = 0;
    for (let i = 0; i < sides.length; i++) {
      const { row } = sides[i].cursor;
      if (!row) continue;
      const order = lowest < 0 ? 1 : sides[lowest].compareWith[i](sides[lowest].cursor.row as Row, row);
      if (order < 0) continue;
      holders = (order ? 0 : holders) | (1 << i);
      if (order) lowest = i;
    }
    if (lowest < 0) return;

    guard?.record(sides[lowest].readKey(sides[lowest].cursor.row as Row), holders);
    for (let i = 0; i < sides.length; i++) {
      const { cursor, rows, compareWith } = sides[i];
      rows.clear();
      if (!(holders & (1 << i))) continue;
      const first = cursor.row as Row;
      do {
        rows.add(cursor.row as Row);
        if (cursor.advance()) continue;
        await step.deliver();
        await cursor.load();
      } while (cursor.row && !compareWith[i](first, cursor.row));
    }

    const combined = combine(matches);
    const sending = combined && putRows(step, combined);
    if (sending) await sending;
    else if (step.isFull) await step.flush();
  }
}
