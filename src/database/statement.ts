import type { SqlColumn } from './encoding/columns.js';
import type { Parameter } from './encoding/parameters.js';

export interface Statement {
  /** The SQL, with `?` for each parameter. If there are no parameters, it is sent unchanged. */
  sql: string;
  parameters?: readonly Parameter[];
  /** The most rows to read. With 0, there is no limit. */
  limit?: number;
  /** For an INSERT, the column whose generated key is wanted. The key comes as `key`, or as the first cell of a row. */
  keyColumn?: string;
  /** For a call, the indexes of the parameters that it sets. Their values come as one row. */
  outputs?: readonly number[];
  /** Whether the last result is wanted, and not the first. It must be small. */
  readsLastResult?: boolean;
}

/** Takes a statement's first result set. */
export interface RowSink {
  columns(columns: SqlColumn[]): void;
  /** Takes whole rows in the session's framing. The sink may keep the bytes. */
  rows(chunk: Buffer): void;
}

export interface Completion {
  /** The number of rows that the statement matched, whether it changed them or not. */
  count: number;
  key?: string;
  warnings?: number;
}

/** A statement's first result, in chunks for `rowDecoder`. */
export interface StatementResult extends Completion {
  columns: SqlColumn[];
  chunks: Iterable<Buffer>;
}
