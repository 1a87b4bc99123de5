import type { BatchSupport } from './batch/support.js';
import type { Framing } from './encoding/cells.js';
import type { SqlColumn } from './encoding/columns.js';
import type { Completion, RowSink, Statement } from './statement.js';

export interface FlowControl {
  pause(): unknown;
  resume(): unknown;
}

/** Takes the results of a pipeline's statements, one after another. */
export interface PipelineSink extends RowSink {
  /** Called when the current statement has taken effect, with the parts of its `Completion`. */
  done(count: number, key?: string): void;
}

/** Sends many statements in one round trip. The server runs them as it would one by one, and none after a failure. */
export interface Pipeline {
  /** Whether a statement does the same within a transaction as alone, and its failure undoes only itself. */
  readonly mayMergeCommits?: boolean;
  /** Gives the statement in the form that `run` takes, or undefined if it must be sent alone. */
  prepare(statement: Statement): Statement | undefined;
  /**
   * Runs the groups in order, but may stop early or run none. With `isGuarded`, a group that fails is undone, and the
   * open transaction stays usable.
   */
  run(
    groups: readonly (readonly Statement[])[],
    sink: PipelineSink,
    isGuarded: boolean,
    inTransaction?: boolean,
  ): Promise<void>;
}

/** How a session is made as clean as a new one. Each method rejects if that cannot be done. */
export interface Reuse {
  /** Ends the transaction, and drops the session's locks, temporary tables, variables and settings. */
  reset(): Promise<void>;
  /** Runs again all that was run on connecting. */
  setUp(): Promise<unknown>;
}

/** One open connection, which runs one statement at a time and commits each unless a transaction is begun. */
export interface Session {
  readonly framing: Framing;
  /** Whether a Date is sent in the zone of its field, although it is sent without an offset. */
  readonly usesFieldZones?: boolean;
  /** Rejects with a `DatabaseError`. */
  run(statement: Statement, sink?: RowSink): Promise<Completion>;
  /**
   * Has the server parse and resolve a statement without running it, and gives the columns of its result. Only the types of
   * the parameters count. It rejects if the statement is wrong, and gives undefined if the server cannot tell.
   */
  prepare?(statement: Statement): Promise<SqlColumn[] | undefined>;
  /** The number by which the server knows this connection. */
  readonly id?: number;
  /** Pauses the rows of a result. Without it, they are spilled to disk, so that the query ends and frees its locks. */
  readonly flow?: FlowControl;
  /** Sends a transaction statement along with the next statement, which saves a round trip. */
  defer?(sql: string): void;
  /** Writes text as an SQL literal. */
  literal(text: string): string;
  /** Stops the running statement on the server and drops the connection. */
  cancel(): Promise<void>;
  close(): Promise<void>;
  /** Without it, the session is closed after its first use. */
  reuse?: Reuse | undefined;
  /** Without `batch` and `pipeline`, every step works row by row. */
  readonly batch?: BatchSupport;
  readonly pipeline?: Pipeline;
}
