import type { Address } from './address.js';
import type { BatchAbilities, TableFacts } from './batch/abilities.js';
import type { Framing } from './cells.js';
import type { SqlColumn } from './columns.js';
import type { Parameter } from './parameters.js';
import type { ReadOnlyRules } from './read-only.js';
import type { SqlSyntax } from './sql-text.js';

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
  rows(piece: Buffer): void;
}

export interface Completion {
  /** The rows that the statement matched, changed or not. */
  count: number;
  key?: string;
  warnings?: number;
}

export interface Flow {
  pause(): unknown;
  resume(): unknown;
}

/** Takes the results of a pipeline's statements, one after another. */
export interface PipelineSink extends RowSink {
  /** The statement in hand has had its effect. */
  done(count: number): void;
}

/** Sends many statements in one round trip. The server runs them as it would one by one, and none after a failure. */
export interface Pipeline {
  /** A statement as `run` takes it, or undefined if it must go alone. */
  prepare(statement: Statement): Statement | undefined;
  /** It may run none. With `isGuarded`, a group that fails is undone, and leaves the open transaction usable. */
  run(groups: readonly (readonly Statement[])[], sink: PipelineSink, isGuarded: boolean): Promise<void>;
}

/** One open connection, which runs one statement at a time and commits each unless a transaction is begun. */
export interface Session {
  /** Whether a Date is sent in its field's own zone, though without an offset. */
  readonly usesFieldZones?: boolean;
  /** Rejects with a `DatabaseError`. */
  run(statement: Statement, sink?: RowSink): Promise<Completion>;
  /** The number by which the server knows it. */
  readonly id?: number;
  /** Holds back a result's rows. Without it they wait on disk, so that the query ends and frees its locks. */
  readonly flow?: Flow;
  /** Sends a transaction statement along with the next statement, which saves a round trip. */
  defer?(sql: string): void;
  /** Text as an SQL literal. */
  literal(text: string): string;
  /** Stops the running statement on the server and drops the connection. */
  cancel(): Promise<void>;
  close(): Promise<void>;
  /** Without these, every step works row by row. */
  readonly batch?: BatchAbilities;
  readonly pipeline?: Pipeline;
}

export interface TransactionSql {
  begin: string;
  commit: string;
  rollback: string;
  savepoint: string;
  rollbackToSavepoint: string;
  releaseSavepoint?: string;
  /** Opens a transaction if a user's statement has ended ours, and otherwise does nothing. */
  resume?: string;
  /** A query for the sessions that wait for a lock: the `id` of each, and that of one which holds the lock. */
  lockWaits?: string;
  readOnly: ReadOnlyRules;
}

/** All that differs between kinds of database. */
export interface Dialect {
  name: string;
  syntax: SqlSyntax;
  /** The characters before and after a quoted name. */
  quotes: readonly [string, string];
  /** In capitals, with white space between. */
  reservedWords: string;
  /** These are quoted too, but always keep their letter case. */
  laterReservedWords?: string;
  defaultsToUpperCase?: boolean;
  framing: Framing;
  /** Whether times are sent with their offset from UTC. */
  sendsOffsets?: boolean;
  /** Whether a failed statement spoils the transaction until it is rolled back to a savepoint. */
  errorsSpoilTransaction?: boolean;
  /** Whether Kettle leaves the strings of a plain query without a length. */
  dropsTextLengths?: boolean;
  /** Whether a table is emptied by DELETE, since TRUNCATE is missing or cannot be undone. */
  truncatesByDelete?: boolean;
  transactionSql: TransactionSql;
  /** What ends a query that is to give only so many rows, where the server plans that as it does a statement's `limit`. */
  limitSql?(count: number): string;
  /** Given where a column's type can change how even a plain statement has to send a value. */
  columnsOf?: (session: Session, table: string) => Promise<Pick<TableFacts, 'column'>>;
  /** Whether a counter column takes 0 to mean its next number. */
  zeroDrawsNumber?: boolean;
  /** A query for the next values of a sequence, one at least and `count` at most, where there are sequences. */
  nextValueSql?(sequence: string, count: number): string;
  /** `setup` is the connection's own statements, to run first. */
  connect(address: Address, setup: readonly string[]): Promise<Session>;
}

export const standardTransactions: Omit<TransactionSql, 'readOnly'> = {
  begin: 'BEGIN',
  commit: 'COMMIT',
  rollback: 'ROLLBACK',
  savepoint: 'SAVEPOINT samovar',
  rollbackToSavepoint: 'ROLLBACK TO SAVEPOINT samovar',
  releaseSavepoint: 'RELEASE SAVEPOINT samovar',
};

export class DatabaseError extends Error {
  /** Unless the `statement` is at fault, earlier work may be gone too, so no error hop may take the row. */
  constructor(
    message: string,
    readonly kind: 'statement' | 'deadlock' | 'fatal' = 'statement',
  ) {
    super(message);
  }
}

export const connectionLost = (reason: string): DatabaseError =>
  new DatabaseError(`The connection to the database was lost: ${reason}`, 'fatal');
