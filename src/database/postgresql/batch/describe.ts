// A job may describe hundreds of tables, and the server takes milliseconds to plan a join of catalogs. So these queries
// have few joins, and those for rare cases run only if the table's own entry calls for them.
import type { TableFacts } from '../../batch/support.js';
import type { ColumnFacts } from '../../batch/terms.js';
import { mayAssign } from '../../batch/trigger-code.js';
import { queryTexts } from '../../raw-query.js';
import { sharingTrips } from '../../shared-trips.js';
import { columnOf } from '../types.js';
import { calledFunctions } from './dependencies.js';
import type { BatchSession } from './session.js';

/** Objects that come with the server have lower ids. */
const FIRST_USER_OID = 16_384;
const DEFAULT_COLLATION = '100';
/** text, char(n) and varchar. */
const TEXT_OIDS = [25, 1042, 1043];

const IDS = 'ANY (?::text::oid[])';

const tablesWhere = (condition: string): string => `
  SELECT oid, relkind NOT IN ('r', 'p') OR relhasrules OR relrowsecurity, relhassubclass, relhastriggers, relchecks > 0
  FROM pg_class WHERE ${condition}`;

const TABLE = tablesWhere('oid = ?::text::regclass');

/** The table with its partitions and children. */
const FAMILY = tablesWhere(`oid IN (
  WITH RECURSIVE family(id) AS (SELECT ?::text::oid UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)
  TABLE family)`);

const columnsSql = (version: number): string => `
  SELECT attname, atttypid, atttypmod, format_type(atttypid, -1), attcollation,
    ${version >= 10 ? 'attidentity' : "''"}, ${version >= 12 ? 'attgenerated' : "''"},
    (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef WHERE atthasdef AND adrelid = attrelid AND adnum = attnum)
  FROM pg_attribute WHERE attrelid = ?::text::regclass AND attnum > 0 AND NOT attisdropped`;

const DOMAINS = `SELECT oid, typbasetype, typtypmod, typdefault FROM pg_type WHERE oid = ${IDS} AND typtype = 'd'`;

// Old servers lack collisdeterministic, so it is read through to_jsonb.
const COLLATIONS = `
  SELECT oid, collnamespace::regnamespace || '.' || quote_ident(collname), to_jsonb(c) ->> 'collisdeterministic'
  FROM pg_collation c WHERE oid = ${IDS}`;

/** The triggers of users, and those that check a foreign key later or against the table itself. */
const TRIGGERS = `
  SELECT NOT tgisinternal AND lanname <> 'plpgsql', NOT tgisinternal AND tgtype & 3 = 3, prosrc
  FROM pg_trigger JOIN pg_proc p ON p.oid = tgfoid JOIN pg_language l ON l.oid = prolang
  WHERE tgrelid = ${IDS} AND tgenabled <> 'D' AND (NOT tgisinternal OR tgdeferrable OR tgconstrrelid = ${IDS})`;

const CALLS = `
  SELECT 1 FROM unnest(?::text::oid[]) id
  WHERE EXISTS (${calledFunctions('id')} AND lanname NOT IN ('c', 'internal') AND provolatile <> 'i')`;

const CASCADES = `SELECT 1 FROM pg_constraint WHERE confrelid = ${IDS} AND confdeltype IN ('c', 'n', 'd')`;

const uniqueIndexesOf = (tables: string): string => `
  SELECT indexprs IS NULL AND indpred IS NULL AND NOT indisexclusion,
    to_json(ARRAY(SELECT attname FROM pg_attribute WHERE attrelid = indrelid AND attnum = ANY (indkey)))
  FROM pg_index WHERE indrelid = ${tables} AND (indisunique OR indisexclusion)`;

const arrayOf = (ids: readonly string[]): string => `{${ids.join()}}`;

/** `mayCall` is whether a default or a domain could call a function. */
async function columnsOf(
  session: BatchSession,
  listed: string[][],
): Promise<{ columns: ColumnFacts[]; mayCall: boolean }> {
  async function byId(sql: string, ids: string[]): Promise<Map<string, string[]>> {
    const rows = ids.length ? await queryTexts(session, sql, arrayOf(ids)) : [];
    return new Map(rows.map(([first, ...rest]) => [first, rest]));
  }
  const userTypes = listed.map((cells) => cells[1]).filter((oid) => Number(oid) >= FIRST_USER_OID);
  const domains = await byId(DOMAINS, userTypes);
  const ownCollations = listed.map((cells) => cells[4]).filter((oid) => oid !== '0' && oid !== DEFAULT_COLLATION);
  const collations = (await byId(COLLATIONS, ownCollations)).set(DEFAULT_COLLATION, ['pg_catalog."default"']);

  const columns = listed.map(([name, type, modifier, typeName, collationId, identity, generated, byDefault]) => {
    const [baseType = type, baseModifier = modifier, baseDefault = ''] = domains.get(type) ?? [];
    const [collation = '', isDeterministic] = collations.get(collationId) ?? [];
    return {
      ...columnOf({ name, dataTypeID: Number(baseType), dataTypeModifier: Number(baseModifier) }),
      typeName,
      collation,
      comparesExactly: TEXT_OIDS.includes(Number(baseType)) && isDeterministic !== 'false',
      isCounter: identity !== '' || (byDefault || baseDefault).includes('nextval('),
      isLocked: identity === 'a' || generated !== '',
      isDerived: generated !== '',
    };
  });
  return { columns, mayCall: userTypes.length > 0 || listed.some((cells) => cells[7].includes('(')) };
}

export async function describe(session: BatchSession, table: string): Promise<TableFacts> {
  const query = (sql: string, ...values: string[]): Promise<string[][]> => queryTexts(session, sql, ...values);
  const together = sharingTrips(session);
  const [[own], listed, ownIndexes] = await Promise.all(
    [TABLE, columnsSql(session.majorVersion), uniqueIndexesOf('?::text::regclass')].map((sql) =>
      queryTexts(together, sql, table),
    ),
  );
  const [id, , hasChildren] = own;
  const family = hasChildren === 't' ? await query(FAMILY, id) : [own];
  const ids = arrayOf(family.map(([each]) => each));
  const [isUnusual, hasTriggers, hasChecks] = [1, 3, 4].map((at) => family.some((cells) => cells[at] === 't'));

  const { columns, mayCall } = await columnsOf(session, listed);
  const callsCode = (mayCall || hasChecks || family.length > 1) && (await query(CALLS, ids)).length > 0;
  const indexes = family.length > 1 ? await query(uniqueIndexesOf(IDS), ids) : ownIndexes;
  const uniqueIndexes = indexes.map(([isSimple, list]) => {
    const names = JSON.parse(list) as string[];
    const hasGenerated = columns.some(({ name, isDerived }) => isDerived && names.includes(name));
    return isSimple === 't' && !hasGenerated ? names : undefined;
  });

  const triggers = hasTriggers ? await query(TRIGGERS, ids, ids) : [];
  for (const column of columns)
    column.isDerived ||= triggers.some(([, isBefore, code]) => isBefore === 't' && mayAssign(code, column.name));

  return {
    columns,
    column(quoted) {
      const name =
        /^"(.*)"$/s.exec(quoted)?.[1].replaceAll('""', '"') ??
        quoted.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
      return columns.find((each) => each.name === name);
    },
    isPlain: !isUnusual && !callsCode && !triggers.length,
    isOrdinary: !isUnusual && triggers.every(([isHidden]) => isHidden === 'f'),
    deletesCascade: async () => (await query(CASCADES, ids)).length > 0,
    uniqueIndexes,
  };
}
