import type { Database } from './database.js';

/** A row's primary key, each part as the server would write it in a result. Bytes are `0x` and hex digits. */
export type Key = string[];

/** A place in a server's log. */
export type Mark = Record<string, string | number>;

/** What a server's log says of one table: which rows have changed. Their values are for a query to read. */
export interface ChangeLog {
  keyColumns: string[];
  /** Text that changes when the table's columns do, or when another table takes its place. */
  shape: string;
  /** Keeps other readers of this name out until the connection ends. Gives false if one is in. */
  lock(): Promise<boolean>;
  /** A place such that queries see all that came before it, and the log keeps all that comes after. */
  begin(): Promise<Mark>;
  /** Gives `take` the keys that changed from a place until now, once queries see the changes. Returns where it ended. */
  read(from: Mark, take: (keys: Key[]) => Promise<void>): Promise<Mark>;
  /** Lets the server forget what came before a place. */
  release?(mark: Mark): Promise<void>;
  /** Keys as the list of an SQL `IN`. */
  list(keys: readonly Key[]): string;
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
