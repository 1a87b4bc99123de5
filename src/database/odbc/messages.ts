// What a session and the thread of its connection say to each other.
import type { ParameterBlock } from './parameters.js';
import type { DriverColumn, Failure, ReadingRules } from './types.js';

export interface ServerInfo {
  /** What the server calls its product. */
  name: string;
  quote: string;
}

export type CatalogFunction = 'SQLTablesW' | 'SQLPrimaryKeysW' | 'SQLProceduresW';

/** The SQL that protects a transaction from a failing statement. */
export interface Guard {
  savepoint: string;
  rollback: string;
  release?: string;
}

export interface RowsOutcome {
  /** The counts of the rows before the one that failed. */
  counts: number[];
  failure?: Failure;
  /** Whether the driver did not say which row failed. */
  isRowUnknown?: boolean;
}

/** The requests that the thread takes. */
export interface Requests {
  connect(text: string, timeoutSeconds: number): ServerInfo;
  setReading(rules: ReadingRules): void;
  disconnect(): void;
  /** Gives the number of rows that were read or changed. */
  run(sql: string, block: ParameterBlock | undefined, limit: number): number;
  /** Runs a statement for each row of a block. With `asArray`, it is an INSERT, and the driver may send them together. */
  runRows(sql: string, block: ParameterBlock, asArray: boolean, guard?: Guard): RowsOutcome;
  /** `wanted` are the indexes of the columns to give. */
  list(name: CatalogFunction, names: (string | null)[], wanted: number[]): number;
  /** Stops a statement of another thread. */
  cancel(statement: bigint): void;
  begin(): void;
  end(commits: boolean): void;
}

export type Reply = { columns: DriverColumn[] } | { chunk: Uint8Array } | { result: unknown } | { failure: Failure };

/** The places in the memory that the two share. */
export const enum Shared {
  /** The number of chunks that the thread may send before it must wait. */
  Credit = 0,
  IsCancelled = 1,
  /** The handle of the statement that ran last. */
  Statement = 2,
}
