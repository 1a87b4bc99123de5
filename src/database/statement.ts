import type { SqlColumn } from './encoding/columns.js';
import type { Parameter } from './encoding/parameters.js';

export interface Statement {
  /** With `?` for each parameter. Without parameters it is sent as it stands. */
  sql: string;
  parameters?: readonly Parameter[];
  /** The most rows wanted; 0 is all. */
  limit?: number;
  /** Asks an INSERT for the key that it generates in this column: as `key`, or else as the first cell of a row. */
  keyColumn?: string;
}

/** Takes a statement's first result set. */
export interface RowSink {
  columns(columns: SqlColumn[]): void;
  /** Whole rows in the dialect's framing. The sink may keep the bytes. */
  rows(chunk: Buffer): void;
}

export interface Completion {
  /** The rows that the statement matched, changed or not. */
  count: number;
  key?: string;
  warnings?: number;
}
