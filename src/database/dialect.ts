import type { Address } from './connection/address.js';
import type { TableFacts } from './batch/support.js';
import type { Parameter } from './encoding/parameters.js';
import type { ReadOnlyRules } from './connection/read-only.js';
import type { Session } from './session.js';
import type { Call } from './sql/call.js';
import type { ScriptFormat } from './sql/script-format.js';
import type { SqlSyntax } from './sql/sql-text.js';
import type { Statement } from './statement.js';

export interface TransactionSql {
  /** It is '' if the server has no transactions. */
  begin: string;
  commit: string;
  rollback: string;
  /** These two are missing if the server has no savepoints. */
  savepoint?: string;
  rollbackToSavepoint?: string;
  releaseSavepoint?: string;
  /** Opens a transaction if a user's statement has ended ours, and otherwise does nothing. */
  resume?: string;
  /** A query that gives two ids for each lock wait: the waiting session, and a session that holds the lock. */
  lockWaits?: string;
  /** Keeps other sessions from writing to a table until the transaction ends. */
  lockTable?(table: string): string;
  readOnly: ReadOnlyRules;
}

export type ObjectKind = 'CATALOG' | 'SCHEMA' | 'TABLE' | 'VIEW' | 'PROCEDURE' | 'SYNONYM';

/** For each kind of object, a query that gives schemas and names. Its `?` is the wanted schema, which may be null. */
export interface Catalog extends Partial<Record<ObjectKind, string>> {
  /** A query that takes a schema and a table, and gives the columns of the primary key. */
  primaryKey: string;
  /** Whether Kettle calls a table a system object. By default, it calls none so. */
  isSystemTable?(name: string): boolean;
  /** Whether a column's name is valid without quotes, where Kettle's list of reserved words is longer than the server's. */
  needsNoQuotes?(column: string): boolean;
}

/** What a table demands of new rows, and how its rows can be found. */
export interface Constraints {
  /** The columns that refuse null, and that no default, counter or trigger fills. */
  required: string[];
  /** The first column of each index. */
  indexed: string[];
  /** By a column's name in lower case, what follows the type in its definition, where a change of type must repeat that. */
  rests?: Map<string, string>;
}

/** All that differs between kinds of database. */
export interface Dialect {
  /** The family of servers whose SQL it speaks. */
  name: string;
  syntax: SqlSyntax;
  /** The characters before and after a quoted name. */
  quotes: readonly [string, string];
  /** Other characters between which a user may have put a name. */
  otherQuotes?: readonly [string, string];
  /** Whether a backslash in a quoted name escapes the next character. */
  escapesInNames?: boolean;
  /** Whether a name may hold # without quotes. */
  allowsHash?: boolean;
  /** Whether Kettle leaves the schema out of a table's name. */
  ignoresSchemas?: boolean;
  /** The words that are quoted when they are used as names. They are in capitals, separated by white space. */
  reservedWords: string;
  /** Reserved words that Kettle does not know. They are quoted too, but always keep their letter case. */
  laterReservedWords?: string;
  defaultsToUpperCase?: boolean;

  /** Whether times are sent with their offset from UTC. */
  sendsOffsets?: boolean;
  /** Whether a failed statement spoils the transaction until it is rolled back to a savepoint. */
  errorsSpoilTransaction?: boolean;
  /** Whether Kettle leaves the strings of a plain query without a length. */
  dropsTextLengths?: boolean;
  /** Whether a table is emptied by DELETE, since TRUNCATE is missing or cannot be undone. */
  truncatesByDelete?: boolean;
  transactionSql: TransactionSql;
  catalog: Catalog;
  scriptFormat: ScriptFormat;
  /** What the JDBC driver sends for a call, given a parameter for each argument. The last statement gives the outputs. */
  callStatements?: (call: Call, given: readonly Parameter[]) => Statement[];
  /**
   * The clause that limits a query's rows. It is given only if the server plans it the same way as a statement's
   * `limit`.
   */
  limitSql?(count: number): string;
  /**
   * Reads a table's columns. It is given only if a column's type can change how a single statement must send a value.
   */
  columnsOf?: (session: Session, table: string) => Promise<Pick<TableFacts, 'column'>>;
  /** It gives undefined for a view. */
  constraintsOf?: (session: Session, table: string) => Promise<Constraints | undefined>;
  /** Whether the database is a local file, which is made on connecting if it is missing. */
  isEmbedded?: boolean;
  /** Whether a column holds any value, whatever its type. */
  ignoresTypes?: boolean;
  /** Whether an auto-increment column takes the value 0 to mean its next number. */
  zeroUsesCounter?: boolean;
  /** Whether Kettle counts on from a table's highest key where a step asks for auto-increment. */
  lacksAutoIncrement?: boolean;
  /**
   * The unknown row of a dimension with an auto-increment key: the key that Kettle expects it to have, and the one that
   * it inserts. With null, the server generates it. By default, both are 0.
   */
  unknownRow?: { key: number; inserted: number | null };
  /**
   * A query for the next values of a sequence: at least one, and at most `count`. It is missing if there are no
   * sequences.
   */
  nextValueSql?(sequence: string, count: number): string;
  /** `setup` holds the connection's own statements, which run first. */
  connect(address: Address, setup: readonly string[]): Promise<OpenedSession>;
}

/** What a server or a way to reach it changes of a dialect. */
export type DialectOverrides = Partial<Omit<Dialect, 'connect'>>;

export interface OpenedSession extends Session {
  /** How the server that answered differs from the dialect that connected to it. */
  readonly overrides?: DialectOverrides;
}

/** Whether each row must be committed: if there are no transactions, or if a failing row would undo the others. */
export const commitsEachRow = (
  { errorsSpoilTransaction, transactionSql }: Dialect,
  survivesFailures: boolean,
): boolean => !transactionSql.begin || (survivesFailures && !!errorsSpoilTransaction && !transactionSql.savepoint);

export const noTransactions = { begin: '', commit: '', rollback: '' };

export const standardTransactions = {
  begin: 'BEGIN',
  commit: 'COMMIT',
  rollback: 'ROLLBACK',
  savepoint: 'SAVEPOINT samovar',
  rollbackToSavepoint: 'ROLLBACK TO SAVEPOINT samovar',
  releaseSavepoint: 'RELEASE SAVEPOINT samovar',
};
