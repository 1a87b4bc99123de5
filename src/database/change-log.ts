import type { Database } from './database.js';

/** A row's primary key, each part as the server would write it in a result. Bytes are `0x` and hex digits. */
export type Key = string[];

/** A place in a server's log, with whatever else the next reading has to know of that moment. */
export type Bookmark = Record<string, string | number>;

export interface Reading {
  /** Where the next reading starts. The snapshot has every change that came before it. */
  mark: Bookmark;
  /** Whether rows may have changed, under the same keys, without a trace in the log. */
  needsReload?: boolean;
}

/** What a server's log says of one table: which rows have changed. Their values are for a query to read. */
export interface ChangeLog {
  keyColumns: string[];
  /** Text that changes when the table's columns do, or when another table takes its place. */
  shape: string;
  /** A place such that queries see all that came before it, and the log keeps all that comes after. */
  begin(): Promise<Bookmark>;
  /**
   * Leaves the source's connection in a snapshot of the table, and gives `found` at least every key that changed between
   * a place and that snapshot.
   */
  read(from: Bookmark, found: (key: Key) => void): Promise<Reading>;
  /** Keys as the list of an SQL `IN`. */
  list(keys: readonly Key[]): string;
  /** The most keys that a list should have, where the server is slow with many. */
  maxKeys?: number;
  /** Keeps other connections from reading under this name until `holder` ends. Gives false if one is reading. */
  lock(holder: Database): Promise<boolean>;
  /** Lets the server forget what came before a place. */
  release?(holder: Database, mark: Bookmark): Promise<void>;
}

export interface ChangeSource {
  database: Database;
  /** Quoted, with its schema. */
  table: string;
  /** The reader's name on the server. */
  name: string;
  signal: AbortSignal;
}

/** The log cannot tell all that has happened to the table. */
export class ChangesLost extends Error {}
