import type { Column } from '../../values/layout.js';
import { materialized } from '../../values/field.js';
import type { Database } from '../database.js';
import type { RowFormat } from '../encoding/cells.js';
import type { BatchSearch } from './support.js';
import { Table } from './table.js';
import type { Condition } from './terms.js';

const NAME = String.raw`(?:[a-z_]\w*|"\w+"|\x60\w+\x60)`;
const COLUMN = String.raw`(?:${NAME}\.)?${NAME}`;
const SELECTED = String.raw`(?!distinct|all\b|high_priority|straight_join|sql_)${COLUMN}(?:\s+(?:as\s+)?${NAME})?`;
const LITERAL = String.raw`(?:-?\d+(?:\.\d+)?|'[^'\\?]*')`;
const TEST = String.raw`${COLUMN}\s*(?:=\s*\?|(?:[<>]=?|<>|!?=|\slike\s)\s*${LITERAL}|\sis\s+(?:not\s+)?null)`;
const SHAPE = new RegExp(
  String.raw`^\s*select\s+(\*|${SELECTED}(?:\s*,\s*${SELECTED})*)\s+from\s+(${COLUMN})(\s+(?:as\s+)?${NAME})?` +
    String.raw`\s+where\s+(${TEST}(?:\s+and\s+${TEST})*)\s*;?\s*$`,
  'i',
);
const KEY = new RegExp(String.raw`(${NAME})\s*=\s*\?$`, 'i');

/** A query of one table's columns, in which each `?` is compared with a column for equality. */
interface KeyedQuery {
  columns: string;
  table: string;
  alias: string;
  /** The column of each `?`. */
  keys: string[];
  /** The conditions that have no `?`. */
  filters: string[];
}

export function keyedQueryOf(sql: string): KeyedQuery | undefined {
  const [, columns, table, alias = '', where] = SHAPE.exec(sql) ?? [];
  if (!where) return undefined;
  const tests = where.match(new RegExp(TEST, 'gi')) ?? [];
  const keys = tests.flatMap((test) => KEY.exec(test)?.[1] ?? []);
  return { columns, table, alias, keys, filters: tests.filter((test) => !KEY.test(test)) };
}

/**
 * Such a query is just a lookup, and is searched as one. The search takes rows of the parameters' values. It finds a
 * row's only match, or else at least two of them in any order.
 */
export async function keyedSearch(
  database: Database,
  { columns, table: name, alias, keys, filters }: KeyedQuery,
  parameters: readonly Column[],
  format: RowFormat,
): Promise<BatchSearch | undefined> {
  const table = await Table.named(database, name);
  const equalities = keys.map((column, index): Condition => {
    const field = materialized(parameters[index].field);
    const operand = { column, facts: table.facts?.column(column), index, field, binding: database.binding(field) };
    return { column, operator: '=', operands: [operand] };
  });
  if (!keys.length || !table.facts?.isOrdinary || !equalities.every(({ operands: [key] }) => key.facts))
    return undefined;
  const conditions = [...equalities, ...filters.map((column): Condition => ({ column, operator: '', operands: [] }))];
  const isUnique = table.isUniqueBy(conditions);
  return table.batch?.searcher({ table: name + alias, columns, conditions, isUnique, orderBy: '', limit: 2, format });
}
