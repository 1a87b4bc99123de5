import type { Row } from '../../values/value.js';
import type { PipelinedWork } from '../pipeline.js';
import type { Statement, StatementResult } from '../statement.js';
import { chunksIn } from './lines.js';
import type { Change, Loader } from './support.js';
import type { Table } from './table.js';
import { ownNumberTest, whereWithPlaceholders, type Operand, type Condition } from './terms.js';

/** An INSERT, UPDATE or DELETE that is done for each of many rows. */
export interface Write {
  readonly table: Table;
  /** Whether writing this row takes a number from a counter, which a rollback does not give back. */
  readonly usesCounter: (row: Row) => boolean;
  /** Gives rows their technical keys in order, before they are written. A second call gives the same keys. */
  assignKeys?(rows: readonly Row[]): Promise<void>;
  one(row: Row): Promise<unknown>;
  /** The statement that `one` runs. */
  statement(row: Row): Statement;
  /** Does what `one` does with the statement's result. */
  takeResult?(row: Row, result: StatementResult): void;
  /** It is missing if each row needs its own statement. */
  readonly many?: (rows: readonly Row[]) => Promise<void>;
}

export const omitsCounter = ({ facts }: Table, values: readonly Operand[]): boolean =>
  !!facts?.columns.some((column) => column.isCounter && !values.some((value) => value.facts === column));

function writeOf(table: Table, change: Pick<Change, 'kind' | 'values' | 'conditions'>, head: string): Write {
  const { kind, values, conditions } = change;
  const { database } = table;
  const where = whereWithPlaceholders(conditions);
  const sql = kind === 'insert' ? head : `${head} WHERE ${where.sql}`;
  const statement = (row: Row): Statement => ({
    sql,
    parameters: [...values.map(({ binding, index }) => binding.bind(row[index])), ...where.bind(row)],
  });
  database.noteStatement(sql);
  const alwaysUsesCounter = kind === 'insert' && omitsCounter(table, values);
  const hasOwnNumber = ownNumberTest(kind === 'insert' && database.dialect.zeroUsesCounter ? values : []);
  return {
    table,
    usesCounter: (row) => alwaysUsesCounter || !hasOwnNumber(row),
    statement,
    one: (row) => database.execute(statement(row)),
    many: table.batch?.changer({ ...change, table: table.name, omitsCounter: alwaysUsesCounter }),
  };
}

export function insertInto(table: Table, values: readonly Operand[], loaders = loadersOf(table, values)): Write {
  const columns = values.map(({ column }) => column).join(', ');
  const sql = `INSERT INTO ${table.name} (${columns}) VALUES (${values.map(() => '?').join(', ')})`;
  const insert = writeOf(table, { kind: 'insert', values, conditions: [] }, sql);
  if (!loaders.length) return insert;
  const many = (rows: readonly Row[]): Promise<void> => {
    const loader = loaders.find((each) => each.isWorthwhile(rows.length) && rows.every(each.accepts));
    return loader ? loader.load(chunksIn(loader, rows), rows.length) : writeAll(insert, rows);
  };
  return { ...insert, many };
}

export const loadersOf = ({ name, facts, batch }: Table, values: readonly Operand[]): Loader[] =>
  facts && batch && values.length ? batch.loaders(name, values, facts) : [];

export async function writeAll(write: Write, rows: readonly Row[]): Promise<void> {
  if (write.many && rows.length > 1) return write.many(rows);
  const work: PipelinedWork = {
    statements: (at) => [write.statement(rows[at])],
    finish: (at, [result]) => write.takeResult?.(rows[at], result),
    fail(_, error) {
      throw error;
    },
  };
  for (let at = 0; at < rows.length;) {
    const done = await write.table.pipeliner.perform(work, at, rows.length);
    if (!done) await write.one(rows[at]);
    at += done || 1;
  }
}

export function updateOf(table: Table, values: readonly Operand[], conditions: readonly Condition[]): Write {
  const sql = `UPDATE ${table.name} SET ${values.map(({ column }) => `${column} = ?`).join(', ')}`;
  return writeOf(table, { kind: 'update', values, conditions }, sql);
}

export const deleteFrom = (table: Table, conditions: readonly Condition[]): Write =>
  writeOf(table, { kind: 'delete', values: [], conditions }, `DELETE FROM ${table.name}`);

/** An insert that puts the key that the table generates into the row, at `index`. */
export function keepingKey(insert: Write, index: number, keyColumn = '*'): Write {
  const { table } = insert;
  const { database } = table;
  const statement = (row: Row): Statement => ({ ...insert.statement(row), keyColumn });
  return {
    table,
    usesCounter: () => true,
    statement,
    takeResult: (row, result) => (row[index] = database.generatedKey(result)),
    one: async (row) => (row[index] = await database.insertForKey(statement(row))),
  };
}
