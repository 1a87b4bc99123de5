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
  choiceLabels: { tablemax: 'Table maximum + 1', autoinc: 'Auto increment column', sequence: 'Sequence' },
});

interface KeySource {
  creation: 'tablemax' | 'autoinc' | 'sequence';
  schema: string;
  sequence: string;
}

interface KeyedInsert {
  /** Puts the new key into the row, at the key's index. */
  write: Write;
  /** Marks the next key as used. Until then the key is kept, so that a batch that is done again leaves no gap. */
  useUp: () => void;
}

export const usesAutoIncrement = ({ database }: Table, creation: KeySource['creation']): boolean =>
  creation === 'autoinc' && !database.dialect.lacksAutoIncrement;

/** The table's highest key is read once, and all steps of the run count on from it. */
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
  if (usesAutoIncrement(table, creation))
    return { write: keepingKey(insertInto(table, values), key.index, key.column), useUp: () => undefined };
  const nextKeys =
    creation === 'sequence' && database.dialect.nextValueSql
      ? (count: number) => database.nextValues(schema, sequence, count)
      : await counterOf(table, key, step);
  const insert = insertInto(table, [key, ...values]);
  let kept: Long[] = [];
  let used = 0;
  async function assignKeys(rows: readonly Row[]): Promise<void> {
    kept = kept.slice(used);
    used = 0;
    if (kept.length < rows.length) kept = kept.concat(await nextKeys(rows.length - kept.length));
    rows.forEach((row, i) => (row[key.index] = kept[i]));
  }
  return {
    write: { ...insert, assignKeys },
    useUp() {
      used++;
    },
  };
}
