import { Decimal } from '../../values/decimal.js';
import type { Row, Value } from '../../values/value.js';
import type { Table } from './table.js';

/** An ORDER BY that only lists columns. */
export interface Order {
  /** As they are written. */
  columns: string[];
  /** Whether two rows surely have different places in it. Their values for `columns` start at `from`. */
  tellsApart(first: Row, second: Row, from: number): boolean;
}

const TERM = /^([\p{L}_][\p{L}\p{N}_$]*|"[^"]+"|`[^`]+`)(?:\s+(?:asc|desc))?(?:\s+nulls\s+(?:first|last))?$/iu;

/** Values that differ as they are read differ in the server too, unless a collation holds them to be equal. */
function differ(a: Value, b: Value): boolean {
  if (a instanceof Decimal && b instanceof Decimal) return a.compare(b) !== 0;
  if (a === null || b === null) return false;
  return typeof a !== 'string' && typeof a !== 'object' && a !== b && !Number.isNaN(a);
}

/** Undefined for any other text, such as an expression or a LIMIT, which only the row's own query is sure to follow. */
export function orderOf(text: string, { facts }: Table): Order | undefined {
  const terms = text.trim() ? text.split(',') : [];
  const columns = terms.map((term) => TERM.exec(term.trim())?.[1] ?? '');
  if (!columns.every((column) => facts?.column(column))) return undefined;
  return {
    columns,
    tellsApart: (first, second, from) => columns.some((_, i) => differ(first[from + i], second[from + i])),
  };
}
