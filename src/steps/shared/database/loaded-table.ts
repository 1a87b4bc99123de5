import type { Found } from '../../../database/batch/lookup.js';
import type { Table } from '../../../database/batch/table.js';
import { isEquality, type Operator, type Condition } from '../../../database/batch/terms.js';
import { comparator, type Key } from '../../../values/compare.js';
import { converter, isNull } from '../../../values/convert.js';
import type { Row, Value } from '../../../values/value.js';
import { keyOf } from './key-cache.js';

/** Each takes the result of comparing the column's value with each operand. Null is less than every value. */
const comparisons: Partial<Record<Operator, (first: number, second: number) => boolean>> = {
  '<>': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  'IS NULL OR <=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
  BETWEEN: (low, high) => low >= 0 && high <= 0,
};

/** Reads a whole table into memory, and gives a function that finds a row's first match. Values must match exactly. */
export async function loadTable(
  table: Table,
  columnNames: readonly string[],
  conditions: readonly Condition[],
  orderBy = '',
): Promise<{ size: number; find: (probe: Row) => Found }> {
  const { database } = table;
  const columns = [...columnNames.map((name) => database.names.quote(name)), ...conditions.map(({ column }) => column)];
  const sql = `SELECT ${columns.join(', ')} FROM ${table.name}${orderBy.trim() && ` ORDER BY ${orderBy}`}`;
  const { rows, layout } = await database.query(sql);
  const parts = conditions.map((condition, i) => {
    const stored = layout.columns[columnNames.length + i];
    const readers = condition.operands.map(({ index, field }) => {
      const convert = converter(field, stored.field);
      return (probe: Row): Value => convert(probe[index]);
    });
    return { condition, stored, readers };
  });
  const keys = parts.filter(({ condition }) => isEquality(condition));
  const checks = parts
    .filter((part) => !keys.includes(part))
    .map(({ condition: { operator }, stored: { index, field }, readers }) => {
      const compare = comparator(field);
      const isMet = comparisons[operator];
      if (!isMet) return (_: Row, row: Row) => isNull(row[index]) === (operator === 'IS NULL');
      const [first, second = first] = readers;
      return (probe: Row, row: Row) => isMet(compare(row[index], first(probe)), compare(row[index], second(probe)));
    });

  const keyOfRow = keyOf(keys.map(({ stored }) => stored));
  const keyOfValues = keyOf(keys.map(({ stored: { field } }, index) => ({ index, field })));
  const groups = new Map<Key, Row[]>();
  for (const row of rows) if (!groups.get(keyOfRow(row))?.push(row)) groups.set(keyOfRow(row), [row]);
  return {
    size: rows.length,
    find(probe) {
      const group = groups.get(keyOfValues(keys.map(({ readers }) => readers[0](probe))));
      return group?.find((row) => checks.every((check) => check(probe, row))) ?? null;
    },
  };
}
