import { performance } from 'node:perf_hooks';
import { supportsType, type ConnectionDefinition } from '../document/connection.js';
import { messageOf } from '../values/errors.js';
import { materialized, type Field } from '../values/field.js';
import { Layout, type Column } from '../values/layout.js';
import { parseLong } from '../values/long.js';
import type { Long, Row } from '../values/value.js';
import { addressOf } from './connection/address.js';
import type { RowFormat } from './encoding/cells.js';
import { fieldOf, type SqlColumn } from './encoding/columns.js';
import type { Dialect, OpenedSession } from './dialect.js';
import { dialectOf, verifyReachable } from './dialects.js';
import { DatabaseError, isFatal } from './errors.js';
import type { Session } from './session.js';
import { Names } from './sql/names.js';
import { bindingOf, type Binding, type Parameter } from './encoding/parameters.js';
import { ChunkQueue } from './chunk-queue.js';
import { collect, queryTexts, rowsIn } from './raw-query.js';
import { readOnlySession, readOnlySetUp, withOptions } from './connection/read-only.js';
import { leaseSession, noteStatement, type Lease, type PoolOwner } from './connection/session-pool.js';
import { splitScript } from './sql/sql-text.js';
import { describeAddress, statementLogger, type DatabaseLog } from './connection/statement-log.js';
import type { Completion, RowSink, Statement, StatementResult } from './statement.js';

/** What the handles on one session have in common. */
interface SharedState extends Lease {
  /** Resolves when the last handle that asked for the session has finished with it. */
  turn: Promise<unknown>;
  inTransaction: boolean;
  isBusy: boolean;
  isInDoubt?: boolean;
  /** Resolves when the session has been closed or cancelled. */
  ending?: Promise<void>;
  /** Why it was cancelled. */
  reason?: Error;
}

interface QueryResult {
  layout: Layout;
  format: RowFormat;
  rows: Row[];
}

const statementOf = (given: Statement | string): Statement => (typeof given === 'string' ? { sql: given } : given);

/** An open connection. A caller must wait for one method to finish before it calls the next. */
export class Database {
  readonly names: Names;
  /** Takes each statement before it is run, to log it. For a batch, it gets the statement for one row. */
  readonly noteStatement: (sql: string) => void;
  readonly #shared: SharedState;
  #busySince = 0;
  #idleAtTurn = 0;
  #waitedMillis = 0;
  /** How long it has waited for other handles to finish with the session. */
  queuedMillis = 0;

  private constructor(
    readonly connection: ConnectionDefinition,
    readonly dialect: Dialect,
    shared: SharedState,
    /** Whether another handle owns the transaction. If so, `commit`, `rollback` and `close` do nothing. */
    readonly isShared: boolean,
    log: DatabaseLog | undefined,
  ) {
    const logStatement = statementLogger(log);
    this.noteStatement = (sql) => {
      logStatement(sql);
      noteStatement(sql);
    };
    this.names = new Names(dialect, connection.attributes);
    this.#shared = shared;
  }

  /** With a `run`, the session may be one that an earlier part of that run has finished with. */
  static async open(connection: ConnectionDefinition, log?: DatabaseLog, run?: PoolOwner): Promise<Database> {
    const dialect = await dialectOf(connection);
    verifyReachable(connection);
    const readOnly = connection.isReadOnly ? dialect.transactionSql.readOnly : undefined;
    const address = addressOf(readOnly ? withOptions(connection, readOnly) : connection);
    const setup = splitScript(connection.attributes.SQL_CONNECT ?? '', dialect.syntax);
    log?.detailed(`The connection "${connection.name}" goes to ${dialect.name}: ${describeAddress(address)}.`);
    async function open(): Promise<OpenedSession> {
      if (!readOnly) return dialect.connect(address, setup);
      const session = await dialect.connect(address, readOnlySetUp(setup, readOnly));
      const { overrides } = session;
      return { ...readOnlySession(session, overrides?.transactionSql?.readOnly ?? readOnly), overrides };
    }
    try {
      const lease = await leaseSession(JSON.stringify(connection), open, run);
      const shared = { ...lease, turn: Promise.resolve(), inTransaction: false, isBusy: false };
      return new Database(connection, { ...dialect, ...lease.session.overrides }, shared, false, log);
    } catch (error) {
      const message = `The connection "${connection.name}" could not be opened: ${messageOf(error)}`;
      throw new Error(message, { cause: error });
    }
  }

  /** Another handle on the same session and transaction, which takes turns with the others. */
  share(log?: DatabaseLog): Database {
    return new Database(this.connection, this.dialect, this.#shared, true, log);
  }

  get session(): Session {
    return this.#shared.session;
  }

  /** Whether it is served by another process on this machine. */
  get hasLocalServer(): boolean {
    return this.session.id !== undefined && /^(localhost|127\.[\d.]+|::1)$/.test(addressOf(this.connection).host);
  }

  get inTransaction(): boolean {
    return this.#shared.inTransaction;
  }

  /** The `performance.now()` at which this handle got its turn on the session, or 0 if it is not using the session. */
  get busySince(): number {
    return this.#busySince;
  }

  /** How long the thread has had nothing to do while a statement of this handle was under way. */
  get waitedMillis(): number {
    return this.#waitedMillis + (this.#busySince && performance.nodeTiming.idleTime - this.#idleAtTurn);
  }

  /**
   * Whether the connection was lost during a commit, or during a statement that commits itself. Its effect is then
   * unknown.
   */
  get isInDoubt(): boolean {
    return !!this.#shared.isInDoubt;
  }

  binding(field: Field): Binding {
    const hasBooleans = supportsType(this.connection, 'BOOLEAN');
    const { usesFieldZones } = this.session;
    return bindingOf(field, { hasBooleans, usesFieldZones, sendsOffsets: this.dialect.sendsOffsets ?? false });
  }

  /** Makes a function that gives a statement's parameters from some columns of a row. */
  binder(columns: readonly Column[]): (row: Row) => Parameter[] {
    const bindings = columns.map(({ field }) => this.binding(materialized(field)));
    const readers = columns.map((column) => column.reader());
    return (row) => bindings.map((binding, i) => binding.bind(readers[i](row)));
  }

  format(columns: readonly SqlColumn[], keepsTextLengths = !this.dialect.dropsTextLengths): RowFormat {
    const rules = { hasTimestamps: supportsType(this.connection, 'TIMESTAMP'), keepsTextLengths };
    const { fields } = Layout.empty.add(
      ...columns.map((column, index) => ({ ...fieldOf(column, index, rules), comments: column.name })),
    );
    return { framing: this.session.framing, columns, fields };
  }

  /** Keeps other handles off the session while `work` runs. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    if (this.#busySince) return work();
    const shared = this.#shared;
    const askedAt = this.isShared ? performance.now() : 0;
    const done = shared.turn.then(async () => {
      if (shared.reason) throw shared.reason;
      this.#busySince = performance.now();
      this.#idleAtTurn = performance.nodeTiming.idleTime;
      if (askedAt) this.queuedMillis += this.#busySince - askedAt;
      shared.isBusy = true;
      try {
        return await work();
      } catch (error) {
        shared.isInDoubt ||= !shared.inTransaction && error instanceof DatabaseError && error.kind === 'fatal';
        throw shared.reason ?? error;
      } finally {
        this.#waitedMillis = this.waitedMillis;
        this.#busySince = 0;
        shared.isBusy = false;
      }
    });
    shared.turn = done.catch(() => undefined);
    return done;
  }

  execute(statement: Statement | string, sink?: RowSink): Promise<Completion> {
    this.noteStatement(statementOf(statement).sql);
    return this.exclusively(() => this.session.run(statementOf(statement), sink));
  }

  /** Reads a whole result into memory. Use `stream` for a large one. */
  async query(statement: Statement | string): Promise<QueryResult & Completion> {
    this.noteStatement(statementOf(statement).sql);
    const { columns, chunks, ...completion } = await this.exclusively(() =>
      collect(this.session, statementOf(statement)),
    );
    const format = this.format(columns);
    return { ...completion, layout: new Layout(format.fields), format, rows: rowsIn(format, chunks) };
  }

  /** Runs a query with text parameters, and gives its rows as text, with '' for null. It is not logged. */
  queryTexts(sql: string, ...values: (string | null)[]): Promise<string[][]> {
    return this.exclusively(() => queryTexts(this.session, sql, ...values));
  }

  /** Runs an INSERT and gives the key that it generated. */
  async insertForKey(statement: Statement): Promise<Long> {
    this.noteStatement(statement.sql);
    return this.generatedKey(await this.exclusively(() => collect(this.session, { keyColumn: '*', ...statement })));
  }

  /** Reads the result of a statement that has a `keyColumn`. */
  generatedKey({ key, columns, chunks }: StatementResult): Long {
    const value = key ?? rowsIn(this.format(columns), chunks)[0]?.[0];
    const generated = typeof value === 'object' ? undefined : parseLong(String(value));
    if (generated === undefined) throw new DatabaseError('The table generated no whole number as a key.');
    return generated;
  }

  async nextValue(schema: string, sequence: string): Promise<Long> {
    return (await this.nextValues(schema, sequence, 1))[0];
  }

  async nextValues(schema: string, sequence: string, count: number): Promise<Long[]> {
    const values: Long[] = [];
    while (values.length < count) {
      const sql = this.dialect.nextValueSql?.(this.names.table(schema, sequence), count - values.length);
      if (!sql) throw new DatabaseError(`${this.dialect.name} has no sequences.`, 'fatal');
      const { layout, rows } = await this.query(sql);
      const read = layout.columns[0].readerAs('Integer');
      for (const row of rows) values.push(read(row) as Long);
    }
    return values;
  }

  /**
   * Gives `consume` a result as it arrives, in chunks for `rowDecoder`. If `consume` ends early or `signal` fires, the
   * query is cancelled and the connection is closed. A shared session is never paused, so its rows are spilled to disk.
   */
  async stream(
    statement: Statement,
    signal: AbortSignal,
    consume: (columns: SqlColumn[], chunks: AsyncIterable<Buffer>) => Promise<void>,
  ): Promise<void> {
    signal.throwIfAborted();
    const queue = new ChunkQueue(this.isShared ? undefined : this.session.flow);
    let isRunning = true;
    let stop = (): void => undefined;
    const described = new Promise<SqlColumn[]>((resolve, reject) => {
      function fail(error: Error): void {
        reject(error);
        queue.end(error);
      }
      function finish(): void {
        // This has no effect if the columns have come.
        reject(new DatabaseError('The statement is not a query: it gave no result.'));
        queue.end();
      }
      stop = () => fail(signal.reason as Error);
      this.execute(statement, { columns: resolve, rows: (chunk) => queue.push(chunk) })
        .finally(() => (isRunning = false))
        .then(finish, fail);
    });

    signal.addEventListener('abort', stop);
    try {
      await consume(await described, queue);
    } finally {
      signal.removeEventListener('abort', stop);
      queue.abandon();
      if (isRunning && !this.isShared) await this.cancel(new DatabaseError('The query was cancelled.', 'fatal'));
    }
  }

  /** Starts a transaction, unless one is open. */
  async begin(): Promise<void> {
    if (this.#shared.inTransaction || this.connection.isReadOnly || !this.dialect.transactionSql.begin) return;
    this.#shared.inTransaction = true;
    await this.#control(this.dialect.transactionSql.begin);
  }

  commit(): Promise<void> {
    return this.#endTransaction(this.dialect.transactionSql.commit);
  }

  rollback(): Promise<void> {
    return this.#endTransaction(this.dialect.transactionSql.rollback);
  }

  /** Undoes all of `work` if it throws, and leaves the transaction usable. */
  atomically<T>(work: () => Promise<T>): Promise<T> {
    const { savepoint, rollbackToSavepoint, releaseSavepoint } = this.dialect.transactionSql;
    return this.exclusively(async () => {
      const isNested = this.inTransaction;
      if (!isNested) await this.begin();
      else if (savepoint) await this.#control(savepoint);
      let result: T;
      try {
        result = await work();
      } catch (error) {
        if (isFatal(error)) throw error;
        const undo = isNested && rollbackToSavepoint;
        if (isNested && !undo) throw new DatabaseError(`${messageOf(error)} The transaction is lost.`, 'fatal');
        await (undo ? this.execute(undo) : this.rollback()).catch((cause: unknown) => {
          throw new DatabaseError(`${messageOf(error)} The transaction is lost: ${messageOf(cause)}`, 'fatal');
        });
        if (isNested && releaseSavepoint) await this.#control(releaseSavepoint);
        throw error;
      }
      if (isNested && releaseSavepoint) await this.#control(releaseSavepoint);
      return result;
    });
  }

  /** Runs statements whose failure must leave the transaction usable. */
  guarded<T>(work: () => Promise<T>): Promise<T> {
    return this.inTransaction && this.dialect.errorsSpoilTransaction ? this.atomically(work) : work();
  }

  async truncate(table: string): Promise<void> {
    await this.execute(
      `${this.isShared || this.dialect.truncatesByDelete ? 'DELETE FROM' : 'TRUNCATE TABLE'} ${table}`,
    );
  }

  /**
   * Stops the running statement, which then throws `reason`, as every later call does. An open transaction is rolled
   * back.
   */
  cancel(reason: Error): Promise<void> {
    const shared = this.#shared;
    shared.reason ??= reason;
    return (shared.ending ??= shared.isBusy ? shared.session.cancel() : shared.release());
  }

  /** An open transaction is rolled back. */
  async close(): Promise<void> {
    if (!this.isShared) await this.cancel(new DatabaseError('The connection is closed.', 'fatal'));
  }

  async #control(sql: string): Promise<void> {
    if (this.session.defer) this.session.defer(sql);
    else await this.execute(sql);
  }

  async #endTransaction(sql: string): Promise<void> {
    if (this.isShared || !this.#shared.inTransaction) return;
    this.noteStatement(sql);
    // A handle whose turn comes first must still find the transaction open.
    await this.exclusively(() => {
      this.#shared.inTransaction = false;
      return this.session.run({ sql });
    });
  }
}

/** Opens a connection while `work` runs, and cancels it if `signal` fires. */
export async function withDatabase<T>(
  connection: ConnectionDefinition,
  { signal, log, run }: { signal: AbortSignal; log?: DatabaseLog; run?: PoolOwner | undefined },
  work: (database: Database) => Promise<T>,
): Promise<T> {
  const database = await Database.open(connection, log, run);
  const cancel = (): void => void database.cancel(signal.reason as Error);
  signal.addEventListener('abort', cancel);
  try {
    signal.throwIfAborted();
    return await work(database);
  } finally {
    signal.removeEventListener('abort', cancel);
    await database.close();
  }
}
