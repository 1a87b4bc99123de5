import { Decimal } from '../../values/decimal.js';
import type { Row, Value } from '../../values/value.js';
import type { Table } from './table.js';

/** An ORDER BY that only lists columns. */
export interface Order {
  /** The columns, as they are written in the clause. */
  columns: string[];
  /**
   * Whether the clause certainly decides which of two rows comes first. Their values for `columns` start at index
   * `from`.
   */
  distinguishes(first: Row, second: Row, from: number): boolean;
}

const TERM = /^([\p{L}_][\p{L}\p{N}_$]*|"[^"]+"|`[^`]+`)(?:\s+(?:asc|desc))?(?:\s+nulls\s+(?:first|last))?$/iu;

/**
 * Whether two values certainly differ for the server. Two texts may not, since a collation can take them to be equal.
 */
function differ(a: Value, b: Value): boolean {
  if (a instanceof Decimal && b instanceof Decimal) return a.compare(b) !== 0;
  if (a === null || b === null) return false;
  return typeof a !== 'string' && typeof a !== 'object' && a !== b && !Number.isNaN(a);
}

/** Gives undefined for any other text, such as an expression or a LIMIT. Each row then needs its own query. */
export function orderOf(text: string, { facts }: Table): Order | undefined {
  const terms = text.trim() ? text.split(',') : [];
  const columns = terms.map((term) => TERM.exec(term.trim())?.[1] ?? '');
  if (!columns.every((column) => facts?.column(column))) return undefined;
  return {
    columns,
    distinguishes: (first, second, from) => columns.some((_, i) => differ(first[from + i], second[from + i])),
  };
}
