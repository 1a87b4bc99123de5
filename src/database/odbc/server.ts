import type { BatchSupport } from '../batch/support.js';
import type { Options } from '../connection/address.js';
import type { Dialect } from '../dialect.js';
import type { SqlColumn } from '../encoding/columns.js';
import type { Session } from '../session.js';
import type { Statement } from '../statement.js';
import type { DriverColumn, Failure, ReadingRules } from './types.js';

/** What must be known of the server behind a data source, whatever type the connection has. */
export interface OdbcServer {
  /** Matches what the driver calls the server. */
  name: RegExp;
  /** Kettle's types for it. The first gives a Generic connection its rules. */
  types: string[];
  /** Loads samovar's own dialect for it. */
  load?(): Promise<{ default: Dialect }>;
  /** Keywords without which its driver loses data, or holds a whole result in memory. */
  keywords?: Record<string, string>;
  /** The statements that start a session. */
  settings?(): string[];
  /** A query for the number by which the server knows the connection. */
  idSql?: string;
  /** The SQL of an INSERT that also gives the generated key. */
  returning?(sql: string, column: string): string;
  /** Without `returning`, a query for the key that was generated last. */
  keySql?: string;
  /** Gives the batches of samovar's own dialect, if they work on this server. */
  batchOf?(session: Session, options: Options): Promise<BatchSupport | undefined>;
  /** Whether a time is sent as text with its offset, and not as ODBC's timestamp. */
  sendsTimesAsText?: boolean;
  /** Writes the types of the parameters into the SQL, if its driver does not send them. */
  withCasts?(statement: Statement, options: Options): string;
  reading?: ReadingRules;
  /** Whether a query that waits for its reader would keep other connections from writing. */
  locksWhileReading?: boolean;
  /** Whether its driver's arrays of parameters say too little, or gain nothing. */
  avoidsArrays?: boolean;
  /** Tells the fatal errors that its driver gives no fatal state. */
  isFatal?(failure: Failure): boolean;
  /** Corrects the description of a column to that of its JDBC driver. */
  column?(column: DriverColumn): Partial<SqlColumn> | undefined;
}
