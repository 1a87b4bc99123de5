import type { Row } from '../../values/value.js';
import { rowDecoder } from '../encoding/cells.js';
import { isIntegerColumn } from '../encoding/columns.js';
import { extended, type BatchSearch, type Search } from './support.js';
import type { Table } from './table.js';

/** A query of their own would cost fewer keys more than it saves. */
const MIN_RUN = 100;
const MAX_GAP = 16;
/** The most rows of the table that are read for each key that is wanted. */
const MAX_ROWS_PER_KEY = 2;

/** Rows from `start` to `end`, whose keys rise from `low` to `high`. */
interface Run {
  start: number;
  end: number;
  low: number;
  high: number;
}

function* denseRuns(rows: readonly Row[], index: number): Generator<Run> {
  for (let start = 0, end = 1; start < rows.length; start = end++) {
    const low = rows[start][index];
    if (typeof low !== 'number') continue;
    let high = low;
    let keys = 1;
    for (; end < rows.length; end++) {
      const key = rows[end][index];
      if (typeof key !== 'number' || key < high || key > high + MAX_GAP) break;
      if (key > high) keys++;
      high = key;
    }
    if (keys >= MIN_RUN && high - low < MAX_ROWS_PER_KEY * keys) yield { start, end, low, high };
  }
}

/**
 * Ids often come nearly in a row, such as those of a day's new records. The server reads such a range of a unique index
 * several times as fast as it looks up each id. The rows must come in the order of their keys, or no run is found.
 */
export function searchByRuns({ facts }: Table, wanted: Omit<Search, 'isUnique'>, general: BatchSearch): BatchSearch {
  const { table, columns, conditions, orderBy, format } = wanted;
  if (conditions.length !== 1 || conditions[0].operator !== '=' || !facts?.isOrdinary) return general;
  const [{ column, binding, facts: key, index }] = conditions[0].operands;
  const isIndexed = facts.uniqueIndexes.some((names) => names?.length === 1 && names[0] === key?.name);
  if (binding.type !== 'integer' || !key || !isIntegerColumn(key) || key.typeName === 'oid' || !isIndexed)
    return general;
  const decode = rowDecoder(extended(format, 'Integer'));

  return async (rows, match, query) => {
    async function readRun({ start, end, low, high }: Run): Promise<void> {
      const sql = `SELECT ${columns}, ${column} FROM ${table} WHERE ${column} BETWEEN ${low} AND ${high}${orderBy}`;
      const firsts = new Int32Array(high - low + 1).fill(end);
      for (let at = end - 1; at >= start; at--) firsts[(rows[at][index] as number) - low] = at;
      const take = (found: Row): void => {
        const id = found[format.fields.length] as number;
        for (let at = firsts[id - low]; at < end && rows[at][index] === id; at++) match(at, found);
      };
      for (const chunk of (await query({ sql })).chunks) decode(chunk, take);
    }

    const runs = [...denseRuns(rows, index)];
    if (!runs.length) return general(rows, match, query);
    const others: number[] = [];
    for (let at = 0, next = 0; at < rows.length;) {
      if (at === runs[next]?.start) at = runs[next++].end;
      else others.push(at++);
    }
    const rest = others.map((at) => rows[at]);
    const searching = rest.length
      ? general(rest, (position, found) => match(others[position], found), query)
      : undefined;
    await Promise.all([searching, ...runs.map(readRun)]);
  };
}
