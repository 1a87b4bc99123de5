import type { Row } from '../../values/value.js';
import type { Statement } from '../statement.js';
import type { Change, Loader } from './support.js';
import { tabText } from './tab-text.js';
import type { Table } from './table.js';
import { bringsNumber, whereWithPlaceholders, type Operand, type Condition } from './terms.js';

/** An INSERT, UPDATE or DELETE that is done for each of many rows. */
export interface Write {
  readonly table: Table;
  /** Whether, for this row, it draws on a counter that a rollback does not turn back. */
  readonly drawsNumber: (row: Row) => boolean;
  /** Gives rows their technical keys, in order, before they are written. Done again, it gives the same. */
  number?(rows: readonly Row[]): Promise<void>;
  one(row: Row): Promise<unknown>;
  /** What `one` runs, if it does nothing else. */
  statement?(row: Row): Statement;
  /** Missing where the rows must go one by one. */
  readonly many?: (rows: readonly Row[]) => Promise<void>;
}

export interface PlainWrite extends Write {
  statement(row: Row): Statement;
}

export const leavesCounter = ({ facts }: Table, values: readonly Operand[]): boolean =>
  !!facts?.columns.some((column) => column.isCounter && !values.some((value) => value.facts === column));

function writeOf(table: Table, change: Pick<Change, 'kind' | 'values' | 'conditions'>, head: string): PlainWrite {
  const { kind, values, conditions } = change;
  const { database } = table;
  const where = whereWithPlaceholders(conditions);
  const sql = kind === 'insert' ? head : `${head} WHERE ${where.sql}`;
  const statement = (row: Row): Statement => ({
    sql,
    parameters: [...values.map(({ binding, index }) => binding.bind(row[index])), ...where.bind(row)],
  });
  database.logStatement(sql);
  const alwaysDraws = kind === 'insert' && leavesCounter(table, values);
  const isNumbered = bringsNumber(kind === 'insert' && database.dialect.zeroDrawsNumber ? values : []);
  return {
    table,
    drawsNumber: (row) => alwaysDraws || !isNumbered(row),
    statement,
    one: (row) => database.execute(statement(row)),
    many: table.batch?.changer({ ...change, table: table.name, leavesCounter: alwaysDraws }),
  };
}

export function insertInto(table: Table, values: readonly Operand[]): PlainWrite {
  const [columns, marks] = [values.map(({ column }) => column), values.map(() => '?')];
  const sql = `INSERT INTO ${table.name} (${columns.join(', ')}) VALUES (${marks.join(', ')})`;
  const insert = writeOf(table, { kind: 'insert', values, conditions: [] }, sql);
  const loader = loaderOf(table, values);
  if (!loader) return insert;
  const encode = tabText(values);
  const many = async (rows: readonly Row[]): Promise<void> => {
    if (loader.isWorthIt(rows.length) && rows.every((row) => loader.suits(row)))
      await loader.load(encode(rows), rows.length);
    else await writeAll(insert, rows);
  };
  return { ...insert, many };
}

export const loaderOf = ({ name, facts, batch }: Table, values: readonly Operand[]): Loader | undefined =>
  facts && values.length ? batch?.loader(name, values, facts) : undefined;

export async function writeAll(write: Write, rows: readonly Row[]): Promise<void> {
  if (write.many && rows.length > 1) await write.many(rows);
  else for (const row of rows) await write.one(row);
}

export function updateOf(table: Table, values: readonly Operand[], conditions: readonly Condition[]): PlainWrite {
  const sql = `UPDATE ${table.name} SET ${values.map(({ column }) => `${column} = ?`).join(', ')}`;
  return writeOf(table, { kind: 'update', values, conditions }, sql);
}

export const deleteFrom = (table: Table, conditions: readonly Condition[]): PlainWrite =>
  writeOf(table, { kind: 'delete', values: [], conditions }, `DELETE FROM ${table.name}`);

/** An insert that puts the key that the table generates into the row, at `index`. */
export const keepingKey = (insert: PlainWrite, index: number, column?: string): Write => ({
  table: insert.table,
  drawsNumber: () => true,
  one: async (row) => (row[index] = await insert.table.database.insertForKey(insert.statement(row), column)),
});
