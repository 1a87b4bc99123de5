import type { Database } from './database.js';

/**
 * A row's primary key. Each part is the text that the server would give in a result, and bytes are `0x` and hex digits.
 */
export type Key = string[];

/** A position in a server's log, with anything else that the next run must know about that moment. */
export type Bookmark = Record<string, string | number>;

export interface Reading {
  /** Where the next run starts. The snapshot has every change that came before it. */
  mark: Bookmark;
  /** Whether the values of rows may have changed without being logged. Their keys are the same as before. */
  needsReload?: boolean;
}

/** Tells from a server's log which rows of one table have changed. The caller reads their values with a query. */
export interface ChangeLog {
  keyColumns: string[];
  /** Text that changes when the table's columns do, or when another table takes its place. */
  shape: string;
  /** Finds a position to start from. Queries see every change before it, and the log keeps every change after it. */
  begin(): Promise<Bookmark>;
  /**
   * Opens a snapshot of the table on the source's connection, and calls `found` for every key that changed between
   * `from` and that snapshot. It may also give keys that did not change.
   */
  read(from: Bookmark, found: (key: Key) => void): Promise<Reading>;
  /** Writes keys as the list of an SQL `IN`. */
  list(keys: readonly Key[]): string;
  /** The most keys that a list should have, if the server is slow with long lists. */
  maxKeys?: number;
  /** Locks the reader's name until `holder` is closed. Resolves to false if another connection has the lock. */
  lock(holder: Database): Promise<boolean>;
  /** Lets the server discard its log before a position. */
  release?(holder: Database, mark: Bookmark): Promise<void>;
}

export interface ChangeSource {
  database: Database;
  /** The quoted name of the table, with its schema. */
  table: string;
  /** The reader's name on the server. */
  name: string;
  signal: AbortSignal;
}

/** Thrown when the log does not hold all that has happened to the table. */
export class ChangesLost extends Error {}
