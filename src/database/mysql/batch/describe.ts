import { sameName } from '../../../values/names.js';
import type { TableFacts } from '../../batch/support.js';
import type { ColumnFacts } from '../../batch/terms.js';
import { mayAssign } from '../../batch/trigger-code.js';
import type { SqlType } from '../../encoding/columns.js';
import { queryCells, queryTexts } from '../../raw-query.js';
import type { Session } from '../../session.js';
import { sharingTrips, type Querier } from '../../shared-trips.js';
import { unquoted } from '../names.js';
import { SELF_CONTAINED } from './dependencies.js';
import { hasGlobalPrivilege } from './privileges.js';
import { definitionOf } from './table-definition.js';

const types: [RegExp, SqlType][] = [
  [/^(tiny|small|medium|big)?int$/, 'bigint'],
  [/^decimal$/, 'decimal'],
  [/^(float|double)$/, 'float'],
  [/^date$/, 'date'],
  [/^(datetime|timestamp)$/, 'timestamp'],
  [/(char|text)$/, 'text'],
  [/(binary|blob)$/, 'binary'],
];

function columnOf(cells: (string | null)[]): ColumnFacts {
  const [name, typeName, collation, isNullable, , byDefault, extra] = cells.map((cell) => cell ?? '');
  const hasDefault = cells[5] !== null;
  const [, word = '', first = '', second = '0'] = /^(\w+)(?:\((\d+)(?:,(\d+))?\))?/.exec(typeName) ?? [];
  const type = types.find(([pattern]) => pattern.test(word))?.[1] ?? 'other';
  const charset = collation.split('_')[0];
  const isGenerated = /(VIRTUAL|STORED|PERSISTENT)/i.test(extra);
  return {
    name,
    type,
    typeName,
    charset,
    collation,
    size: first && word !== 'varbinary' ? Number(first) : -1,
    scale: Number(type === 'timestamp' ? first : second),
    comparesExactly: collation === 'utf8mb4_bin',
    isCounter: extra.includes('auto_increment') || /\b(next|last|set)val\b/i.test(byDefault),
    isLocked: isGenerated,
    isDerived: isGenerated || /on update/i.test(extra),
    refusesNull: isNullable === 'NO',
    isRequired: isNullable === 'NO' && !hasDefault && !isGenerated,
  };
}

export async function columnsOf(session: Querier, table: string): Promise<Pick<TableFacts, 'columns' | 'column'>> {
  const columns = (await queryCells(session, `SHOW FULL COLUMNS FROM ${table}`)).map(columnOf);
  return {
    columns,
    column: (quoted) => columns.find(({ name }) => sameName(name, unquoted(quoted))),
  };
}

function uniqueIndexesIn(listed: string[][], column: TableFacts['column']): TableFacts['uniqueIndexes'] {
  const indexes = new Map<string, string[] | undefined>();
  for (const [, isRepeatable, index, , name, , , prefix] of listed) {
    const isWhole = name && !prefix && !column(name)?.isLocked;
    const earlier = indexes.has(index) ? indexes.get(index) : [];
    if (isRepeatable === '0') indexes.set(index, isWhole && earlier ? [...earlier, name] : undefined);
  }
  return [...indexes.values()];
}

const CASCADES = `SELECT 1 FROM information_schema.referential_constraints
  WHERE unique_constraint_schema = ? AND referenced_table_name = ? AND delete_rule NOT IN ('RESTRICT', 'NO ACTION')`;

export async function describe(session: Session, table: string, together = sharingTrips(session)): Promise<TableFacts> {
  const [{ columns, column }, indexes, definition] = await Promise.all([
    columnsOf(together, table),
    queryTexts(together, `SHOW INDEX FROM ${table}`),
    definitionOf(session, table, together),
  ]);
  const uniqueIndexes = uniqueIndexesIn(indexes, column);
  const { schema = '', name = '', engine = '', triggers = [], foreignKeys = [], hidesTriggers } = definition ?? {};
  for (const each of columns)
    each.isDerived ||= triggers.some(({ body, isBefore }) => isBefore && mayAssign(body, each.name));
  const refersToItself = foreignKeys.some((key) => sameName(key.table, name));
  const seemsPlain = engine === 'InnoDB' && !triggers.length && !refersToItself;
  const advice =
    seemsPlain && hidesTriggers
      ? `The server hides any triggers of ${table} from this user, so rows are written one by one. With the TRIGGER right, they would go in batches.`
      : undefined;
  async function deletesCascade(): Promise<boolean | undefined> {
    if ((await queryTexts(session, CASCADES, schema, name)).length) return true;
    // The catalog hides the foreign keys of tables that the user may not change, and such a table may be in any schema.
    return (await hasGlobalPrivilege(session, 'DELETE')) ? false : undefined;
  }
  const isOrdinary = SELF_CONTAINED.test(engine) && !hidesTriggers;
  return { columns, column, isPlain: seemsPlain && isOrdinary, isOrdinary, advice, deletesCascade, uniqueIndexes };
}
