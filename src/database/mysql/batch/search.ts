import type { Key } from '../../../values/compare.js';
import { field } from '../../../values/field.js';
import type { Row } from '../../../values/value.js';
import { extended, type BatchSearch, type RunQuery, type Search } from '../../batch/support.js';
import { operandsOf, whereSql, type Operand, type Operator, type Condition } from '../../batch/terms.js';
import { rowDecoder, type Framing, type RowFormat } from '../../encoding/cells.js';
import { unlessRefused } from '../../errors.js';
import type { StatementResult } from '../../statement.js';
import { collated, plainForm } from './collations.js';
import type { MysqlSession } from '../session.js';
import { joinWithin, runAhead } from '../packet-limit.js';
import { Code } from '../types.js';

const MAX_UNION_ROWS = 100;
/** MariaDB turns a list of 1000 or more values into a subquery. Each part of a composite key counts. */
const MAX_LISTED_VALUES = 999;
/**
 * From 200 keys, the server trusts its statistics to tell how many rows they match. Those lag behind a table that is being
 * filled, so it may read the whole table for each list. Below that it probes the index, which takes it a tenth longer.
 */
const MAX_PROBED_KEYS = 199;
/** The time for a chain of ORs grows faster than its length. */
const MAX_CHAINED_KEYS = 64;
const MAX_JOINED_KEYS = 1000;
const MAX_LISTED_MATCHES = 8000;

const isListedKey = ({ operator, operands: [key] }: Condition): boolean =>
  operator === '=' &&
  !!key.facts &&
  (key.binding.type === 'integer'
    ? key.facts.type === 'bigint'
    : key.field.type === 'String' && !!plainForm(key.facts));

/**
 * Makes a reader of a key as a literal that is the same for all equal values. It gives null for null, and undefined if
 * there is no such literal.
 */
function literalOf({ binding, facts }: Operand, index: number, isStored: boolean): KeyReader {
  const toPlain = facts && plainForm(facts);
  if (!toPlain) return (row) => row[index] as Key;
  return (row) => {
    const text = isStored ? (row[index] as string) : binding.bind(row[index]).text;
    const form = text === null ? null : toPlain(text);
    return form && `'${form}'`;
  };
}

type KeyReader = (row: Row) => Key | undefined;

/** A condition that finds many keys at once. */
interface KeyList {
  size: number;
  /** Combines the readers of a key's parts into a reader of the whole key, as it is written in the condition. */
  keyOf(parts: KeyReader[]): KeyReader;
  sql(keys: Key[]): string;
}

/**
 * Before MySQL 8, the time for a list of composite keys grows with the square of its length, so a chain of ORs is much
 * faster.
 */
function keyList(keys: readonly Operand[], isBefore8: boolean): KeyList {
  const names = keys.map(({ column }) => column);
  const isChained = isBefore8 && keys.length > 1;
  const toSql = (values: unknown[]): string =>
    isChained ? values.map((value, i) => `${names[i]} = ${value as Key}`).join(' AND ') : `(${values.join(',')})`;
  return {
    size: isChained ? MAX_CHAINED_KEYS : Math.floor(MAX_LISTED_VALUES / keys.length),
    keyOf(parts) {
      if (parts.length === 1) return parts[0];
      return (row) => {
        const values = parts.map((part) => part(row));
        if (values.includes(null)) return null;
        return values.includes(undefined) ? undefined : toSql(values);
      };
    },
    sql: (listed) => (isChained ? `(${listed.join(' OR ')})` : `(${names.join(', ')}) IN (${listed.join(',')})`),
  };
}

/** Each takes the time in the table, which may be null, and the time in the row. */
const rangeChecks: Partial<Record<Operator, (stored: string | null, given: string) => boolean>> = {
  '<': (stored, given) => stored !== null && stored < given,
  '<=': (stored, given) => stored !== null && stored <= given,
  '>': (stored, given) => stored !== null && stored > given,
  '>=': (stored, given) => stored !== null && stored >= given,
  'IS NULL OR <=': (stored, given) => stored === null || stored <= given,
};

const isTimeRange = ({ operator, operands: [time] }: Condition): boolean =>
  operator in rangeChecks && time.binding.type === 'time' && /^(date|timestamp)$/.test(time.facts?.type ?? '');

/** Pads a time to its full length, so that times can be compared as texts. */
const padded = (time: string | null): string | null =>
  time && time + '0000-00-00 00:00:00.000000000'.slice(time.length);

/** The access types in the result of an EXPLAIN. */
function accessTypesIn({ columns, chunks }: StatementResult, framing: Framing): string[] {
  const decode = rowDecoder({ framing, columns, fields: columns.map(({ name }) => field(name, 'String')) });
  const plan: Row[] = [];
  for (const chunk of chunks) decode(chunk, (row) => plan.push(row));
  const accessType = columns.findIndex(({ name }) => name === 'type');
  return plan.map((row) => row[accessType] as string);
}

/** A UNION turns bits into digits. */
export const changesInUnion = ({ columns }: RowFormat): boolean =>
  columns.some(({ type, nativeType }) => type === 'binary' && nativeType === Number(Code.Bit));

interface Server {
  isBefore8: boolean;
  /** Whether it takes rows after VALUES in a query. */
  hasValueLists: boolean;
}

export function searcher(session: MysqlSession, search: Search, server: Server): BatchSearch | undefined {
  const keyed = search.conditions.filter(({ operands }) => operands.length);
  if (!keyed.length || changesInUnion(search.format)) return undefined;
  const byUnion = unionSearcher(session, search);
  return keyed.some(isListedKey) && keyed.every((test) => isListedKey(test) || isTimeRange(test))
    ? listSearcher(search, byUnion, server)
    : byUnion;
}

/** Sends each row's own query, so the server matches as it would for one. */
function unionSearcher(session: MysqlSession, search: Search): BatchSearch {
  const { table, columns, conditions, orderBy, limit, format } = search;
  const literalMakers = new Map(operandsOf(conditions).map((operand) => [operand, session.literalMaker(operand)]));
  return unionOf(session, format, (row, position) => {
    const where = whereSql(conditions, (operand) => literalMakers.get(operand)?.(row) ?? '');
    return `(SELECT ${columns}, ${position} FROM ${table} WHERE ${where}${orderBy} LIMIT ${limit})`;
  });
}

/** `select` writes a row's query, with the row's position as its last column. */
export function unionOf(
  session: MysqlSession,
  format: RowFormat,
  select: (row: Row, position: number) => string,
): BatchSearch {
  const decode = rowDecoder(extended(format, 'Integer'));
  return (rows, match, query) =>
    runAhead(joinWithin(rows, select, ' UNION ALL ', session.packetBytes, MAX_UNION_ROWS), async (sql) => {
      const { chunks } = await query({ sql });
      for (const chunk of chunks) decode(chunk, (found) => match(found[format.fields.length] as number, found));
    });
}

/**
 * Whole numbers, plain texts and times can be compared here just as on the server, so the server gets only a list of
 * the keys.
 */
function listSearcher(search: Search, byUnion: BatchSearch, server: Server): BatchSearch {
  const { table, columns, conditions, orderBy, format } = search;
  const keys = operandsOf(conditions.filter(isListedKey));
  const ranges = conditions.filter(isTimeRange);
  const wanted = [columns, ...[...keys, ...ranges].map(({ column }) => column)].join(', ');
  const checks = ranges.map(({ operator, operands: [{ binding, index }] }, i) => {
    const check = rangeChecks[operator];
    const at = format.fields.length + keys.length + i;
    return (row: Row, found: Row) => {
      const given = padded(binding.bind(row[index]).text);
      return given !== null && check?.(padded(found[at] as string | null), given);
    };
  });
  const list = keyList(keys, server.isBefore8);
  const fixed = whereSql(
    conditions.filter(({ operands }) => !operands.length),
    () => '',
  );
  const decode = rowDecoder(
    extended(
      format,
      ...keys.map(({ field }) => field.type as 'Integer' | 'String'),
      ...ranges.map(() => 'String' as const),
    ),
  );
  const keyOfRow = list.keyOf(keys.map((key) => literalOf(key, key.index, false)));
  const keyOfMatch = list.keyOf(keys.map((key, i) => literalOf(key, format.fields.length + i, true)));
  const select = (from: string, where: string): string =>
    `SELECT ${wanted} FROM ${from} WHERE ${where} AND ${fixed}${orderBy} LIMIT ${MAX_LISTED_MATCHES}`;
  const listing = { size: list.size, sqlOf: (listed: Key[]) => select(table, list.sql(listed)) };
  // The server joins keys of several parts twice as fast as it finds them in a list. A `*` would select them too.
  const mayJoin = server.hasValueLists && keys.length > 1 && columns !== '*';
  const header = `SELECT ${keys.map((_, i) => `NULL samovar_${i}`).join(', ')} FROM DUAL WHERE 0`;
  const equalities = keys.map(({ column, facts }, i) => `${column} = ${collated(`samovar_${i}`, facts)}`).join(' AND ');
  const joining = {
    size: MAX_JOINED_KEYS,
    sqlOf: (listed: Key[]) =>
      select(`(${header} UNION ALL VALUES ${listed.join()}) samovar STRAIGHT_JOIN ${table}`, equalities),
  };
  let hasTooManyMatches = false;

  /** Lists are long only while the server would look them up in an index. It may refuse to say, as for a view. */
  async function chooseLists(all: Key[], query: RunQuery): Promise<typeof listing> {
    async function usesIndex({ size, sqlOf }: typeof listing, accessType: RegExp): Promise<boolean> {
      const plan = await unlessRefused(query({ sql: `EXPLAIN ${sqlOf(all.slice(0, size))}` }));
      return !!plan && accessTypesIn(plan, format.framing).some((type) => accessType.test(type));
    }
    if (mayJoin && all.length > MAX_PROBED_KEYS && (await usesIndex(joining, /^(eq_)?ref$/))) return joining;
    const isSafe = search.isUnique || Math.min(all.length, list.size) <= MAX_PROBED_KEYS;
    return isSafe || (await usesIndex(listing, /^range$/)) ? listing : { ...listing, size: MAX_PROBED_KEYS };
  }

  return async (rows, match, query) => {
    if (hasTooManyMatches) return byUnion(rows, match, query);
    const firsts = new Map<Key, number>();
    const nexts = new Int32Array(rows.length);
    for (let at = rows.length - 1; at >= 0; at--) {
      const key = keyOfRow(rows[at]);
      if (key === undefined) return byUnion(rows, match, query);
      nexts[at] = firsts.get(key) ?? -1;
      if (key !== null) firsts.set(key, at);
    }
    const distinct = [...firsts.keys()];
    const matches: Row[] = [];
    const { size, sqlOf } = await chooseLists(distinct, query);
    async function read(listed: Key[]): Promise<void> {
      const { chunks, count } = await query({ sql: sqlOf(listed) });
      hasTooManyMatches ||= count >= MAX_LISTED_MATCHES;
      if (!hasTooManyMatches) for (const chunk of chunks) decode(chunk, (found) => matches.push(found));
    }
    const lists = Array.from({ length: Math.ceil(distinct.length / size) }, (_, i) =>
      distinct.slice(i * size, (i + 1) * size),
    );
    await Promise.all(lists.map(read));
    if (hasTooManyMatches) return byUnion(rows, match, query);
    const starts = matches.map((found) => firsts.get(keyOfMatch(found) ?? null));
    if (starts.includes(undefined)) return byUnion(rows, match, query);
    matches.forEach((found, i) => {
      for (let at = starts[i] ?? -1; at >= 0; at = nexts[at]) {
        if (!checks.length || checks.every((check) => check(rows[at], found))) match(at, found);
      }
    });
  };
}
