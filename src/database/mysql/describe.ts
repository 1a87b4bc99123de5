import type { TableFacts } from '../batch/abilities.js';
import type { ColumnFacts } from '../batch/terms.js';
import type { SqlType } from '../columns.js';
import type { Session } from '../dialect.js';
import { textParameter } from '../parameters.js';
import { queryTexts } from '../raw-query.js';
import { NAME, nameParts, unquoted } from './names.js';
import { hasRight, hasRightEverywhere, showsTriggersToWriters } from './rights.js';

const types: [RegExp, SqlType][] = [
  [/^(tiny|small|medium|big)?int$/, 'bigint'],
  [/^decimal$/, 'decimal'],
  [/^(float|double)$/, 'float'],
  [/^date$/, 'date'],
  [/^(datetime|timestamp)$/, 'timestamp'],
  [/(char|text)$/, 'text'],
  [/(binary|blob)$/, 'binary'],
];

function columnOf([name, typeName, collation, , , , extra]: string[]): ColumnFacts {
  const [, word = '', first = '', second = '0'] = /^(\w+)(?:\((\d+)(?:,(\d+))?\))?/.exec(typeName) ?? [];
  const type = types.find(([pattern]) => pattern.test(word))?.[1] ?? 'other';
  const charset = collation.split('_')[0];
  return {
    ...{ name, type, typeName, charset, collation },
    size: first && word !== 'varbinary' ? Number(first) : -1,
    scale: Number(type === 'timestamp' ? first : second),
    comparesExactly: collation === 'utf8mb4_bin',
    isCounter: extra.includes('auto_increment'),
    isLocked: /(VIRTUAL|STORED|PERSISTENT)/i.test(extra),
  };
}

const REFERENCE = new RegExp(` REFERENCES (?:(?:${NAME})\\.)?(${NAME})`, 'g');

export async function columnsOf(session: Session, table: string): Promise<Pick<TableFacts, 'columns' | 'column'>> {
  const columns = (await queryTexts(session, 'packets', { sql: `SHOW FULL COLUMNS FROM ${table}` })).map(columnOf);
  return {
    columns,
    column: (quoted) => columns.find(({ name }) => name.toLowerCase() === unquoted(quoted).toLowerCase()),
  };
}

export async function describe(session: Session, table: string): Promise<TableFacts> {
  const ask = (sql: string, ...values: (string | null)[]): Promise<string[][]> =>
    queryTexts(session, 'packets', { sql, parameters: values.map(textParameter) });
  const { columns, column } = await columnsOf(session, table);

  const indexes = new Map<string, string[] | undefined>();
  for (const [, isRepeatable, index, , name, , , prefix] of await ask(`SHOW INDEX FROM ${table}`)) {
    const isWhole = name && !prefix && !column(name)?.isLocked;
    const earlier = indexes.has(index) ? indexes.get(index) : [];
    if (isRepeatable === '0') indexes.set(index, isWhole && earlier ? [...earlier, name] : undefined);
  }

  const [name, schema = null] = nameParts(table);
  const isThisTable = (schemaColumn: string, nameColumn: string): string =>
    `${schemaColumn} = COALESCE(?, DATABASE()) AND ${nameColumn} = ?`;
  const triggers = await ask(
    `SELECT 1 FROM information_schema.triggers WHERE ${isThisTable('event_object_schema', 'event_object_table')}`,
    ...[schema, name],
  );
  const [[engine, version, storedSchema, storedName] = []] = await ask(
    `SELECT engine, VERSION(), table_schema, table_name FROM information_schema.tables WHERE ${isThisTable('table_schema', 'table_name')} AND table_type = 'BASE TABLE'`,
    ...[schema, name],
  );
  // A view's definition takes a right of its own.
  const [[, definition = ''] = []] = engine ? await ask(`SHOW CREATE TABLE ${table}`) : [];
  const parents = [...definition.matchAll(REFERENCE)].map(([, parent]) => unquoted(parent).toLowerCase());
  const seemsPlain = engine === 'InnoDB' && !triggers.length && !parents.includes(name.toLowerCase());
  const isPlain =
    seemsPlain && (showsTriggersToWriters(version) || (await hasRight(session, 'TRIGGER', storedSchema, storedName)));
  const advice =
    seemsPlain && !isPlain
      ? `The server hides any triggers of ${table} from this user, so rows are written one by one. With the TRIGGER right, they would go in batches.`
      : undefined;
  const cascades = `SELECT 1 FROM information_schema.referential_constraints
    WHERE ${isThisTable('unique_constraint_schema', 'referenced_table_name')} AND delete_rule NOT IN ('RESTRICT', 'NO ACTION')`;
  async function deletesSpread(): Promise<boolean | undefined> {
    if ((await ask(cascades, schema, name)).length) return true;
    // The catalog leaves out the foreign keys of tables that the user may not change, and one may be in any schema.
    return (await hasRightEverywhere(session, 'DELETE')) ? false : undefined;
  }
  return { columns, column, isPlain, advice, deletesSpread, uniqueIndexes: [...indexes.values()] };
}
