import type { TableFacts } from '../../batch/support.js';
import type { ColumnFacts } from '../../batch/terms.js';
import { mayAssign } from '../../batch/trigger-code.js';
import { queryTexts } from '../../raw-query.js';
import type { Session } from '../../session.js';
import { calledFunctions } from './dependencies.js';
import { columnOf } from '../types.js';

// Catalog columns that old servers lack are read through to_jsonb.
const COLUMNS = `
  SELECT attname, CASE typtype WHEN 'd' THEN typbasetype ELSE atttypid END, greatest(atttypmod, typtypmod),
    format_type(atttypid, -1), quote_ident(nspname) || '.' || quote_ident(collname), to_jsonb(c) ->> 'collisdeterministic',
    to_jsonb(a) ->> 'attidentity', to_jsonb(a) ->> 'attgenerated', coalesce(pg_get_expr(adbin, adrelid), typdefault)
  FROM pg_attribute a
  JOIN pg_type t ON t.oid = atttypid
  LEFT JOIN pg_collation c ON c.oid = attcollation
  LEFT JOIN pg_namespace n ON n.oid = collnamespace
  LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
  WHERE attrelid = ?::text::regclass AND attnum > 0 AND NOT attisdropped`;

/** text, char(n) and varchar. */
const TEXT_OIDS = [25, 1042, 1043];

/** The table with its partitions and children. */
const FAMILY = `
  WITH RECURSIVE family(id) AS (
    SELECT ?::text::regclass::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id
  )`;

/** What keeps a table from being plain: an `unusual` table, the code of a trigger that runs `before` a row, or any `other`. */
const HAZARDS = `${FAMILY}
  SELECT 'unusual', '' FROM family JOIN pg_class c ON c.oid = id WHERE relkind NOT IN ('r', 'p') OR relhasrules OR relrowsecurity
  UNION ALL
  SELECT CASE WHEN lanname <> 'plpgsql' THEN 'unusual' WHEN tgtype & 3 = 3 THEN 'before' ELSE 'other' END, prosrc
  FROM family JOIN pg_trigger ON tgrelid = id JOIN pg_proc p ON p.oid = tgfoid JOIN pg_language l ON l.oid = prolang
  WHERE tgenabled <> 'D' AND NOT tgisinternal
  UNION ALL
  SELECT 'other', '' FROM family
  WHERE EXISTS (SELECT 1 FROM pg_trigger WHERE tgrelid = id AND tgenabled <> 'D' AND tgdeferrable)
    OR EXISTS (SELECT 1 FROM pg_constraint WHERE conrelid = id AND confrelid IN (SELECT id FROM family))
    OR EXISTS (${calledFunctions('id')} AND lanname NOT IN ('c', 'internal') AND provolatile <> 'i')`;

const CASCADES = `${FAMILY}
  SELECT 1 FROM pg_constraint WHERE confrelid IN (SELECT id FROM family) AND confdeltype IN ('c', 'n', 'd')`;

const UNIQUE_INDEXES = `${FAMILY}
  SELECT indexprs IS NULL AND indpred IS NULL AND NOT indisexclusion
      AND NOT bool_or(coalesce(to_jsonb(a) ->> 'attgenerated', '') <> ''),
    json_agg(attname)
  FROM family JOIN pg_index ON indrelid = id
  LEFT JOIN pg_attribute a ON attrelid = id AND attnum = ANY (indkey)
  WHERE indisunique OR indisexclusion
  GROUP BY indexrelid, indexprs IS NULL, indpred IS NULL, indisexclusion`;

export async function describe(session: Session, table: string): Promise<TableFacts> {
  const query = (sql: string): Promise<string[][]> => queryTexts(session, sql, table);
  const hazards = await query(HAZARDS);
  const columns = (await query(COLUMNS)).map((cells): ColumnFacts => {
    const [name, oid, modifier, typeName, collation, isDeterministic, identity, generated, byDefault] = cells;
    const column = columnOf({ name, dataTypeID: Number(oid), dataTypeModifier: Number(modifier) });
    return {
      ...column,
      typeName,
      collation,
      comparesExactly: TEXT_OIDS.includes(Number(oid)) && isDeterministic !== 'false',
      isCounter: identity !== '' || byDefault.includes('nextval('),
      isLocked: identity === 'a' || generated !== '',
      isDerived: generated !== '' || hazards.some(([kind, code]) => kind === 'before' && mayAssign(code, name)),
    };
  });
  return {
    columns,
    column(quoted) {
      const name =
        /^"(.*)"$/s.exec(quoted)?.[1].replaceAll('""', '"') ??
        quoted.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
      return columns.find((each) => each.name === name);
    },
    isPlain: !hazards.length,
    isOrdinary: hazards.every(([kind]) => kind !== 'unusual'),
    deletesCascade: async () => (await query(CASCADES)).length > 0,
    uniqueIndexes: (await query(UNIQUE_INDEXES)).map(([isSimple, names]) =>
      isSimple === 't' ? (JSON.parse(names) as string[]) : undefined,
    ),
  };
}
