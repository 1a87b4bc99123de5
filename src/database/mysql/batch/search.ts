import type { Key } from '../../../values/compare.js';
import type { Row } from '../../../values/value.js';
import { extended, type BatchSearch, type Search } from '../../batch/support.js';
import { operandsOf, whereSql, type Operand, type Operator, type Condition } from '../../batch/terms.js';
import { rowDecoder } from '../../encoding/cells.js';
import { plainForm } from './collations.js';
import type { MysqlSession } from '../session.js';
import { joinWithin, runAhead } from '../packet-limit.js';
import { Code } from '../types.js';

const MAX_UNION_ROWS = 100;
/** From 1000 on, MariaDB turns a list into a subquery. */
const MAX_LISTED_KEYS = 999;
/** The time for a chain of ORs grows faster than its length. */
const MAX_CHAINED_KEYS = 64;
const MAX_LISTED_MATCHES = 8000;

const isListedKey = ({ operator, operands: [key] }: Condition): boolean =>
  operator === '=' &&
  !!key.facts &&
  (key.binding.type === 'integer'
    ? key.facts.type === 'bigint'
    : key.field.type === 'String' && !!plainForm(key.facts));

/** A key's value as a literal that all equal values share; null for null, and undefined if it has none. */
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

/** How many keys are asked for in one condition. */
interface KeyList {
  size: number;
  /** Gives a row's whole key as it stands in the condition, from what gives each of its parts. */
  keyOf(parts: KeyReader[]): KeyReader;
  sql(keys: Key[]): string;
}

/** Before MySQL 8, a list of composite keys takes time by the square of its length, and far more than ORs do. */
function keyList(keys: readonly Operand[], isBefore8: boolean): KeyList {
  const names = keys.map(({ column }) => column);
  const isChained = isBefore8 && keys.length > 1;
  const spell = (values: unknown[]): string =>
    isChained ? values.map((value, i) => `${names[i]} = ${value as Key}`).join(' AND ') : `(${values.join(',')})`;
  return {
    size: isChained ? MAX_CHAINED_KEYS : MAX_LISTED_KEYS,
    keyOf(parts) {
      if (parts.length === 1) return parts[0];
      return (row) => {
        const values = parts.map((part) => part(row));
        return values.includes(null) ? null : values.includes(undefined) ? undefined : spell(values);
      };
    },
    sql: (listed) => (isChained ? `(${listed.join(' OR ')})` : `(${names.join(', ')}) IN (${listed.join(',')})`),
  };
}

/** By the column's time, which may be null, and the row's. */
const rangeChecks: Partial<Record<Operator, (stored: string | null, given: string) => boolean>> = {
  '<': (stored, given) => stored !== null && stored < given,
  '<=': (stored, given) => stored !== null && stored <= given,
  '>': (stored, given) => stored !== null && stored > given,
  '>=': (stored, given) => stored !== null && stored >= given,
  'IS NULL OR <=': (stored, given) => stored === null || stored <= given,
};

const isTimeRange = ({ operator, operands: [time] }: Condition): boolean =>
  operator in rangeChecks && time.binding.type === 'time' && /^(date|timestamp)$/.test(time.facts?.type ?? '');

/** Times of one length are in order as texts. */
const inFull = (time: string | null): string | null =>
  time && time + '0000-00-00 00:00:00.000000000'.slice(time.length);

export function searcher(session: MysqlSession, search: Search, isBefore8: boolean): BatchSearch | undefined {
  const keyed = search.conditions.filter(({ operands }) => operands.length);
  // A UNION turns bits into digits.
  if (
    !keyed.length ||
    search.format.columns.some(({ type, nativeType }) => type === 'binary' && nativeType === Number(Code.Bit))
  )
    return undefined;
  const byUnion = unionSearcher(session, search);
  return keyed.some(isListedKey) && keyed.every((test) => isListedKey(test) || isTimeRange(test))
    ? listSearcher(search, byUnion, isBefore8)
    : byUnion;
}

/** Sends each row's own query, so the server matches as it would for one. */
function unionSearcher(session: MysqlSession, search: Search): BatchSearch {
  const { table, columns, conditions, orderBy, limit, format } = search;
  const spellers = new Map(operandsOf(conditions).map((operand) => [operand, session.speller(operand)]));
  const decode = rowDecoder(extended(format, 'Integer'));
  const select = (row: Row, position: number): string => {
    const where = whereSql(conditions, (operand) => spellers.get(operand)?.(row) ?? '');
    return `(SELECT ${columns}, ${position} FROM ${table} WHERE ${where}${orderBy} LIMIT ${limit})`;
  };
  return (rows, match, ask) =>
    runAhead(joinWithin(rows, select, ' UNION ALL ', session.packetBytes, MAX_UNION_ROWS), async (sql) => {
      const { chunks } = await ask({ sql });
      for (const chunk of chunks) decode(chunk, (found) => match(found[format.fields.length] as number, found));
    });
}

/** Whole numbers, plain texts and times compare here as they do there, so the server needs only a list of the keys. */
function listSearcher(search: Search, byUnion: BatchSearch, isBefore8: boolean): BatchSearch {
  const { table, columns, conditions, orderBy, format } = search;
  const keys = operandsOf(conditions.filter(isListedKey));
  const ranges = conditions.filter(isTimeRange);
  const wanted = [columns, ...[...keys, ...ranges].map(({ column }) => column)].join(', ');
  const checks = ranges.map(({ operator, operands: [{ binding, index }] }, i) => {
    const [check, at] = [rangeChecks[operator], format.fields.length + keys.length + i];
    return (row: Row, found: Row) => {
      const given = inFull(binding.bind(row[index]).text);
      return given !== null && check?.(inFull(found[at] as string | null), given);
    };
  });
  const list = keyList(keys, isBefore8);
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
  let isCrowded = false;

  return async (rows, match, ask) => {
    if (isCrowded) return byUnion(rows, match, ask);
    const firsts = new Map<Key, number>();
    const nexts = new Int32Array(rows.length);
    for (let at = rows.length - 1; at >= 0; at--) {
      const key = keyOfRow(rows[at]);
      if (key === undefined) return byUnion(rows, match, ask);
      nexts[at] = firsts.get(key) ?? -1;
      if (key !== null) firsts.set(key, at);
    }
    const distinct = [...firsts.keys()];
    const matches: Row[] = [];
    for (let from = 0; from < distinct.length; from += list.size) {
      const isListed = list.sql(distinct.slice(from, from + list.size));
      const sql = `SELECT ${wanted} FROM ${table} WHERE ${isListed} AND ${fixed}${orderBy} LIMIT ${MAX_LISTED_MATCHES}`;
      const { chunks, count } = await ask({ sql });
      if ((isCrowded = count >= MAX_LISTED_MATCHES)) return byUnion(rows, match, ask);
      for (const chunk of chunks) decode(chunk, (found) => matches.push(found));
    }
    const starts = matches.map((found) => firsts.get(keyOfMatch(found) ?? null));
    if (starts.includes(undefined)) return byUnion(rows, match, ask);
    matches.forEach((found, i) => {
      for (let at = starts[i] ?? -1; at >= 0; at = nexts[at]) {
        if (!checks.length || checks.every((check) => check(rows[at], found))) match(at, found);
      }
    });
  };
}
