import type { ObjectKind } from '../../database/dialect.js';
import type { SqlColumn } from '../../database/encoding/columns.js';
import type { Parameter } from '../../database/encoding/parameters.js';
import type { ScriptCounts } from '../../database/script.js';
import type { Call } from '../../database/sql/call.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import type { Field } from '../../values/field.js';
import type { PackedRows } from '../../io/spill/packed-rows.js';

/** The name of one of the run's connections, or a connection that the code itself describes. */
export type ConnectionChoice = string | ConnectionDefinition;

/** A parameter that is ready to send, or a row of one value that is bound as a step would bind it. */
export type Argument = Parameter | { field: Field; row: PackedRows };

/** An open connection. If it is `inTransaction`, one is begun before the next statement. */
export interface Session {
  handle: number;
  inTransaction: boolean;
}

export interface SqlRequest {
  sql: string;
  values?: Argument[];
  limit?: number;
  wantsKeys?: boolean;
  /** A procedure without outputs, to call in place of `sql`. */
  call?: Omit<Call, 'mode'>;
}

/** Some rows of a result. Each has its values, and then the server's text of each. `cursor` leads to more. */
export interface Page {
  rows: PackedRows;
  cursor?: number;
}

export interface SqlResult extends Page {
  columns: readonly SqlColumn[];
  /** The fields as Kettle makes them. */
  fields: readonly Field[];
  /** The types of the rows' values, which lose no digit. */
  types: Field['type'][];
}

export interface SqlOutcome {
  count: number;
  result?: SqlResult;
}

/** The services behind JDBC, and behind Kettle's `Database` and `DatabaseMeta`. */
export interface DatabaseServices {
  quoteName(connection: ConnectionChoice, name: string): Promise<string>;
  quoteTable(connection: ConnectionChoice, schema: string, table: string): Promise<string>;
  createTableSql(connection: ConnectionChoice, table: string, fields: Field[], key?: string): Promise<string>;
  /** Returns a handle. */
  openDatabase(connection: ConnectionChoice): Promise<number>;
  closeDatabase(handle: number): Promise<void>;
  endTransaction(handle: number, how: 'commit' | 'rollback'): Promise<void>;
  canSelect(session: Session, columns: string, table: string): Promise<boolean>;
  listObjects(session: Session, kind: ObjectKind, schema: string): Promise<{ schema: string; name: string }[]>;
  nextValue(session: Session, schema: string, sequence: string): Promise<number | bigint>;
  truncate(session: Session, table: string): Promise<void>;
  runScript(session: Session, sql: string, isSingle: boolean, values?: Argument[]): Promise<ScriptCounts>;
  runStatement(session: Session, request: SqlRequest): Promise<SqlOutcome>;
  /** Returns one row, of the call's outputs. */
  callProcedure(session: Session, call: Omit<Call, 'mode'>, values: Argument[]): Promise<PackedRows>;
  nextPage(cursor: number): Promise<Page>;
  closeCursor(cursor: number): void;
}
