import type { TableFacts } from '../batch/abilities.js';
import type { ColumnFacts } from '../batch/terms.js';
import type { SqlType } from '../columns.js';
import type { Session } from '../dialect.js';
import { textParameter } from '../parameters.js';
import { queryTexts } from '../raw-query.js';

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

const unquoted = (name: string): string => /^`(.*)`$/s.exec(name)?.[1].replaceAll('``', '`') ?? name;

/** A table's bare name, and then its schema's if it has one. */
export const nameParts = (table: string): string[] =>
  (table.match(/`(?:[^`]|``)+`|[^.]+/g) ?? []).map(unquoted).reverse();

export async function describe(session: Session, table: string): Promise<TableFacts> {
  const ask = (sql: string, ...values: (string | null)[]): Promise<string[][]> =>
    queryTexts(session, 'packets', { sql, parameters: values.map(textParameter) });
  const columns = (await ask(`SHOW FULL COLUMNS FROM ${table}`)).map(columnOf);
  const column = (quoted: string): ColumnFacts | undefined =>
    columns.find(({ name }) => name.toLowerCase() === unquoted(quoted).toLowerCase());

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
  const engines = await ask(
    `SELECT engine FROM information_schema.tables WHERE ${isThisTable('table_schema', 'table_name')} AND table_type = 'BASE TABLE'`,
    ...[schema, name],
  );
  // A view's definition takes a right of its own.
  const [[, definition = ''] = []] = engines.length ? await ask(`SHOW CREATE TABLE ${table}`) : [];
  const parents = [...definition.matchAll(/ REFERENCES (\S+)/g)].map(([, parent]) =>
    parent.replace(/[`"]/g, '').toLowerCase(),
  );
  const isPlain = engines[0]?.[0] === 'InnoDB' && !triggers.length && !parents.includes(name.toLowerCase());
  const cascades = `SELECT 1 FROM information_schema.referential_constraints
    WHERE ${isThisTable('unique_constraint_schema', 'referenced_table_name')} AND delete_rule NOT IN ('RESTRICT', 'NO ACTION')`;
  const deletesSpread = async (): Promise<boolean> => (await ask(cascades, schema, name)).length > 0;
  return { columns, column, isPlain, deletesSpread, uniqueIndexes: [...indexes.values()] };
}
