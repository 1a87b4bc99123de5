import type { Table } from '../../../database/batch/table.js';
import type { Operand } from '../../../database/batch/terms.js';
import { insertInto, keepingKey, type Write } from '../../../database/batch/write.js';
import { choice, type Step } from '../../../sdk/index.js';
import { addLongs } from '../../../values/long.js';
import type { Long, Row } from '../../../values/value.js';

export const keyCreation = choice('fields/return/creation_method', ['tablemax', 'autoinc', 'sequence'], {
  label: 'Creation of technical key',
  otherwise: 'tablemax',
  inject: 'TECHNICAL_KEY_CREATION',
});

export interface KeySource {
  creation: 'tablemax' | 'autoinc' | 'sequence';
  schema: string;
  sequence: string;
}

export interface KeyedInsert {
  /** Puts the new key into the row, at the key's index. */
  write: Write;
  /** Says that the next key is used up. Until then it is kept, so that a batch that is done again leaves no gap. */
  spend: () => void;
}

/** The table's highest key is read once, and counted on from by all the run's steps. */
async function counterOf(table: Table, key: Operand, step: Step): Promise<(count: number) => Long[]> {
  const { database } = table;
  async function start(): Promise<{ last: Long }> {
    const { rows, layout } = await database.query(`SELECT MAX(${key.column}) FROM ${table.name}`);
    return { last: layout.columns[0].readerAs('Integer')(rows[0]) ?? 0 };
  }
  const name = `highest key ${database.connection.name} ${table.name} ${key.column}`;
  const counter = await step.run.shared(name, start);
  return (count) => Array.from({ length: count }, () => (counter.last = addLongs(counter.last, 1)));
}

/** An insert that gives each row a new technical key. */
export async function keyedInsert(
  table: Table,
  key: Operand,
  values: readonly Operand[],
  { creation, schema, sequence }: KeySource,
  step: Step,
): Promise<KeyedInsert> {
  const { database } = table;
  if (creation === 'autoinc')
    return { write: keepingKey(insertInto(table, values), key.index, key.column), spend: () => undefined };
  const draw =
    creation === 'sequence' && database.dialect.nextValueSql
      ? (count: number) => database.nextValues(schema, sequence, count)
      : await counterOf(table, key, step);
  const insert = insertInto(table, [key, ...values]);
  let kept: Long[] = [];
  let spent = 0;
  async function number(rows: readonly Row[]): Promise<void> {
    [kept, spent] = [kept.slice(spent), 0];
    if (kept.length < rows.length) kept = kept.concat(await draw(rows.length - kept.length));
    rows.forEach((row, i) => (row[key.index] = kept[i]));
  }
  const { drawsNumber, many } = insert;
  return { write: { table, drawsNumber, number, one: (row) => insert.one(row), many }, spend: () => void spent++ };
}
