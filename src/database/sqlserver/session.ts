import { once } from 'node:events';
import { Request, RequestError, type Connection } from 'tedious';
import { tuning } from '../../io/tuning.js';
import { messageOf } from '../../values/errors.js';
import { ByteWriter } from '../../values/byte-writer.js';
import type { Address, Options } from '../connection/address.js';
import { writeCell } from '../encoding/cells.js';
import type { SqlColumn } from '../encoding/columns.js';
import type { Parameter } from '../encoding/parameters.js';
import { connectionLost, DatabaseError } from '../errors.js';
import { ManyRows } from '../many-rows.js';
import type { FlowControl, Session } from '../session.js';
import { quotedText } from '../sql/script-format.js';
import { placeholderFiller } from '../sql/sql-text.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { batchSender } from './batch.js';
import { connect } from './connect.js';
import { declaredAs, isInTransaction, readExactly } from './driver-internals.js';
import { syntax, transactionSql } from './syntax.js';
import { cellOf, columnOf, declarationOf, valueOf, type Cell, type ColumnMetadata } from './types.js';

const DEADLOCK = 1205;
const LOCK_TIME_OUT = 1222;
/** An error of this class or higher is a problem of the server, and not of the statement. */
const FATAL_CLASS = 17;

function databaseError(error: unknown, lostTransaction: boolean): DatabaseError {
  const errors: unknown[] = error instanceof AggregateError ? error.errors : [error];
  const [first] = errors;
  const message = errors.map(messageOf).join(' ');
  if (!(first instanceof RequestError) || first.number === undefined) return connectionLost(message);
  if (first.number === DEADLOCK) return new DatabaseError(message, 'deadlock');
  const isFatal = lostTransaction || first.number === LOCK_TIME_OUT || (first.class ?? 0) >= FATAL_CLASS;
  return new DatabaseError(message, isFatal ? 'fatal' : 'statement');
}

export class SqlServerSession implements Session {
  readonly framing = 'packed';
  readonly flow: FlowControl = { pause: () => this.#request?.pause(), resume: () => this.#request?.resume() };
  readonly pipeline = new ManyRows(this, transactionSql, batchSender(this));
  readonly #fill = placeholderFiller(syntax);
  readonly #out = new ByteWriter();
  #request: Request | undefined;
  #limit = 0;
  #hasEnded = false;
  #lost: Error | undefined;

  private constructor(
    private readonly connection: Connection,
    private readonly options: Options,
  ) {
    readExactly(connection);
    connection.once('end', () => (this.#hasEnded = true));
    connection.on('error', (error) => (this.#lost ??= error));
  }

  static async open(address: Address): Promise<Session> {
    return new SqlServerSession(await connect(address), address.options);
  }

  async run(
    { sql, parameters = [], limit = 0, keyColumn, readsLastResult }: Statement,
    sink?: RowSink,
  ): Promise<Completion> {
    if (limit !== this.#limit) {
      this.#limit = limit;
      await this.#send(`SET ROWCOUNT ${limit}`, []);
    }
    const marked = parameters.length ? this.#fill(sql, parameters.length, (i) => `@p${i}`) : sql;
    // A trigger may give results of its own before the key.
    if (keyColumn) return this.#send(`${marked}; SELECT CAST(SCOPE_IDENTITY() AS bigint)`, parameters, sink, true);
    return this.#send(marked, parameters, sink, readsLastResult);
  }

  literal(text: string): string {
    return `N${quotedText(text)}`;
  }

  /** The server stops a statement whose connection is gone. */
  cancel(): Promise<void> {
    return this.close();
  }

  async close(): Promise<void> {
    if (this.#hasEnded) return;
    const ended = once(this.connection, 'end');
    this.connection.close();
    await ended.catch(() => undefined);
  }

  #send(sql: string, parameters: readonly Parameter[], sink?: RowSink, readsLast = false): Promise<Completion> {
    if (this.#lost) return Promise.reject(connectionLost(this.#lost.message));
    const { connection } = this;
    const { chunkBytes } = tuning;
    const out = this.#out;
    const hadTransaction = isInTransaction(connection);
    return new Promise((resolve, reject) => {
      let results = 0;
      let rows = 0;
      let lastColumns: SqlColumn[] | undefined;
      let changed = 0;
      const request = new Request(sql, (error) => {
        // Some errors, such as a failed conversion, roll the whole transaction back.
        if (error) return reject(databaseError(error, hadTransaction && !isInTransaction(connection)));
        if (lastColumns) sink?.columns(lastColumns);
        if (out.length) sink?.rows(out.take());
        resolve({ count: results ? rows : changed });
      });
      request.on('columnMetadata', (columns) => {
        const described = (columns as ColumnMetadata[]).map(columnOf);
        if (++results === 1 && !readsLast) sink?.columns(described);
        if (!readsLast) return;
        lastColumns = described;
        out.length = rows = 0;
      });
      request.on('row', (cells: { value: Cell; metadata: ColumnMetadata }[]) => {
        if (results > 1 && !readsLast) return;
        rows++;
        if (sink) for (const { value, metadata } of cells) writeCell(cellOf(value, metadata), out);
        if (out.length >= chunkBytes && !readsLast) sink?.rows(out.take());
      });
      // A trigger's counts come before the statement's own.
      const count = (rowCount: number | undefined): void => {
        changed = rowCount ?? changed;
      };
      request.on('done', count).on('doneInProc', count);
      parameters.forEach((parameter, i) => this.#bind(request, `p${i}`, parameter));
      out.length = 0;
      this.#request = request;
      // Only a batch can leave a transaction or a temporary table behind.
      if (parameters.length) connection.execSql(request);
      else connection.execSqlBatch(request);
    });
  }

  /** Values travel as text and the server converts them, so none passes through a float or a Date. */
  #bind(request: Request, name: string, parameter: Parameter): void {
    const carrier = declaredAs(declarationOf(parameter, this.options), parameter.type === 'binary');
    request.addParameter(name, carrier, valueOf(parameter));
  }
}
