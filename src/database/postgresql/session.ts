import { once } from 'node:events';
import { connect } from 'node:net';
import pg from 'pg';
import { messageOf } from '../../values/errors.js';
import type { BatchSupport } from '../batch/support.js';
import type { DialectOverrides } from '../dialect.js';
import type { SqlColumn } from '../encoding/columns.js';
import type { ParameterType } from '../encoding/parameters.js';
import { connectionLost, DatabaseError } from '../errors.js';
import { queryTexts } from '../raw-query.js';
import { watchSocketTimeout } from '../connection/socket-timeout.js';
import type { FlowControl, Pipeline, Session } from '../session.js';
import { placeholderFiller } from '../sql/sql-text.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { backendKeyOf, tapRows } from './driver-internals.js';
import { outlastsTransaction, pooledScope, sessionScopeSql, type PooledScope, type Scope } from './scope.js';
import { escapingSyntax, syntax } from './syntax.js';
import { columnOf, parameterOids } from './types.js';
import { countOf, sendIfEnough, valueOf, type Exchange, type Wire } from './wire.js';

const CANCEL_REQUEST = 80_877_102;
const CANCEL_MILLIS = 2000;
const MAX_PARAMETERS = 65_535;
const DEADLOCK = '40P01';
/** Lost connections, conflicts, exhausted resources, lock time-outs, cancellations and shutdowns. */
const FATAL_STATES = /^(08|25P|40|53|55P03|57|58|XX)/;
/** The type of a parameter, or the function or operator that takes it, cannot be told without its value. */
const UNTYPED_STATES = ['42P08', '42P18', '42725'];

function databaseError(error: unknown): DatabaseError {
  if (!(error instanceof pg.DatabaseError) || error.severity === 'FATAL') return connectionLost(messageOf(error));
  // Only the message distinguishes a time-out from a cancellation. A time-out is not fatal, since a smaller batch may
  // be fast enough.
  const isFatal = FATAL_STATES.test(error.code ?? '') && !error.message.endsWith('statement timeout');
  const message = [error.message, error.detail].filter(Boolean).join('. ');
  if (error.code === DEADLOCK) return new DatabaseError(message, 'deadlock');
  return new DatabaseError(message, isFatal ? 'fatal' : 'statement', error.code);
}

/** The data is sent without waiting for the server to ask for it. After an error, the server ignores it. */
function sendCopyData(wire: Wire, chunks: Iterable<Buffer>): void {
  try {
    for (const chunk of chunks) {
      wire.sendCopyFromChunk(chunk);
      sendIfEnough(wire);
    }
    wire.endCopyFrom();
  } catch (error) {
    wire.sendCopyFail(messageOf(error));
  }
}

interface SessionOptions {
  /** The settings whose changes the server reports. */
  reported: ReadonlyMap<string, string>;
  sendsUntypedText: boolean;
  socketTimeoutMillis: number;
}

export class PostgresSession implements Session {
  readonly framing = 'messages';
  readonly oids: Record<ParameterType, number>;
  batch: BatchSupport | undefined;
  pipeline: Pipeline | undefined;
  overrides: DialectOverrides | undefined;
  defer: Session['defer'] = (sql) => this.#deferred.push(sql);
  /** It is set behind a pooler, where the scope must be applied to each transaction. */
  scope: PooledScope | undefined;
  readonly #wire: Wire;
  readonly #fillers = { standard: placeholderFiller(syntax), escaping: placeholderFiller(escapingSyntax) };
  readonly #deferred: string[] = [];
  #exchange: Exchange | undefined;
  #lost: unknown;
  #backendId: number | undefined;

  constructor(
    private readonly client: pg.Client,
    private readonly options: SessionOptions,
  ) {
    this.oids = { ...parameterOids, text: options.sendsUntypedText ? 0 : parameterOids.text };
    this.#wire = client.connection as unknown as Wire;
    client.on('error', (error) => (this.#lost ??= error));
    tapRows(this.#wire.stream, (chunk) => this.#exchange?.rows(chunk));
  }

  /**
   * Applies currentSchema and readOnly. A pooler may give each transaction another connection, and lend this one to
   * other clients, so a setting of the session would be lost here and leak to them.
   */
  async applyScope(scope: Scope): Promise<void> {
    if (this.batch && (await this.#isBehindPooler())) this.scope = pooledScope(scope);
    else await this.run({ sql: sessionScopeSql(scope) });
  }

  async reset(): Promise<void> {
    this.flow.resume();
    this.#deferred.length = 0;
    if (this.client.getTransactionStatus() !== 'I') await this.run({ sql: 'ROLLBACK' });
    if (await this.#isBehindPooler()) throw new Error("A pooler's connections are not ours to reset.");
    await this.run({ sql: 'DISCARD ALL' });
  }

  async run(statement: Statement, sink?: RowSink): Promise<Completion> {
    const { parameters = [], limit = 0 } = statement;
    const text = this.textOf(statement);
    const send = (wire: Wire): void => {
      if (!parameters.length && !limit) return wire.query(text);
      wire.parse({ text, types: parameters.map(({ type }) => this.oids[type]) });
      wire.bind({ values: parameters.map((each) => each.bytes ?? valueOf(each)) });
      wire.describe({ type: 'P' });
      wire.execute({ rows: limit });
      wire.sync();
    };
    const { scope } = this;
    const isAlone = scope && this.client.getTransactionStatus() === 'I' && !this.#deferred.length;
    const tag = await (isAlone && outlastsTransaction(text)
      ? this.#within(scope, send, sink)
      : this.#first({ send }, sink));
    if (text === 'COMMIT' && tag === 'ROLLBACK')
      throw new DatabaseError('An earlier error has undone the transaction.', 'fatal');
    return { count: countOf(tag) };
  }

  async prepare(statement: Statement): Promise<SqlColumn[] | undefined> {
    const types = (statement.parameters ?? []).map(({ type }) => this.oids[type]);
    const text = this.textOf(statement);
    let described: SqlColumn[] = [];
    function send(wire: Wire): void {
      wire.parse({ text, types });
      wire.describe({ type: 'S' });
      wire.sync();
    }
    try {
      await this.#first({ send }, { columns: (columns) => (described = columns), rows: () => undefined });
    } catch (error) {
      if (types.includes(0) && UNTYPED_STATES.includes((error as DatabaseError).state)) return undefined;
      throw error;
    }
    return described;
  }

  /** Runs a COPY FROM STDIN. The server works on each chunk while the next is made. */
  async copy(sql: string, chunks: Iterable<Buffer>, sink?: RowSink): Promise<Completion> {
    return { count: countOf(await this.#first({ send: (wire) => wire.query(sql), chunks }, sink)) };
  }

  get id(): number {
    return backendKeyOf(this.client).processID;
  }

  get majorVersion(): number {
    return parseInt(this.options.reported.get('server_version') ?? '');
  }

  get flow(): FlowControl {
    return this.#wire.stream;
  }

  literal(text: string): string {
    return this.overrides?.scriptFormat?.textLiteral(text) ?? `E'${text.replace(/['\\]/g, '$&$&')}'`;
  }

  async cancel(): Promise<void> {
    const { host, port } = this.client;
    const { processID, secretKey } = backendKeyOf(this.client);
    this.#lost ??= new Error('it was cancelled');
    const request = Buffer.alloc(16);
    [16, CANCEL_REQUEST, processID, secretKey].forEach((word, i) => request.writeInt32BE(word, 4 * i));
    const socket = connect({ host, port, signal: AbortSignal.timeout(CANCEL_MILLIS) });
    // PgBouncer drops the request if either connection is closed before it is through.
    socket.write(request);
    // If this does not get through, the server stops once it finds the first connection gone.
    await once(socket.resume(), 'close').catch(() => undefined);
    this.#wire.stream.destroy();
  }

  close(): Promise<void> {
    this.flow.resume();
    return this.client.end();
  }

  /** A statement's SQL as the server takes it. */
  textOf({ sql, parameters = [], keyColumn }: Statement): string {
    const count = parameters.length;
    if (count > MAX_PARAMETERS)
      throw new DatabaseError(`The statement has ${count} parameters, and PostgreSQL takes at most ${MAX_PARAMETERS}.`);
    if (sql.includes('\0')) throw new DatabaseError('PostgreSQL cannot hold a NUL character.');
    const isStandard = this.options.reported.get('standard_conforming_strings') !== 'off';
    const marked = count ? this.#fillers[isStandard ? 'standard' : 'escaping'](sql, count, (i) => `$${i + 1}`) : sql;
    return keyColumn ? `${marked} RETURNING ${keyColumn}` : marked;
  }

  /** A pooler is recognised by the process id, which it makes up. */
  async #isBehindPooler(): Promise<boolean> {
    this.#backendId ??= Number((await queryTexts(this, 'SELECT pg_backend_pid()'))[0][0]);
    return this.#backendId !== this.id;
  }

  /**
   * Runs a statement between `enter` and `leave`. They are sent together, since a pooler keeps the server's connection
   * for a client that is waiting for replies.
   */
  async #within({ enter, leave }: PooledScope, statement: (wire: Wire) => void, sink?: RowSink): Promise<string> {
    const take = (send: Exchange['send'], rows?: RowSink): Promise<string> =>
      this.#first({ send, isInScope: true }, rows);
    let result = Promise.resolve('');
    let left = Promise.resolve('');
    // The driver queues only one query, so the reply to each is requested when the one before it begins.
    function expectLeave(): void {
      left = take(() => undefined).catch(() => '');
    }
    await take((wire) => {
      wire.query(enter);
      statement(wire);
      wire.query(leave);
      result = take(expectLeave, sink);
      // It is awaited below. Until then, its failure must not count as unhandled.
      result.catch(() => undefined);
    });
    return result.finally(() => left);
  }

  /** Gives the sink the first result's rows, and resolves to the first command's tag. */
  async #first(request: Pick<Exchange, 'send' | 'chunks' | 'isInScope'>, sink?: RowSink): Promise<string> {
    let first: string | undefined;
    let results = 0;
    await this.exchange({
      ...request,
      described(fields) {
        if (++results === 1) sink?.columns(fields.map(columnOf));
      },
      rows: (chunk) => results === 1 && sink?.rows(chunk),
      completed: (tag) => (first ??= tag),
    });
    return first ?? '';
  }

  /** Does one round trip. It is given to the driver as a Submittable, which is its interface for custom queries. */
  exchange(exchange: Exchange): Promise<void> {
    const { chunks } = exchange;
    if (this.#lost) return Promise.reject(databaseError(this.#lost));
    const encoding = this.options.reported.get('client_encoding') ?? 'UTF8';
    if (!/^(UTF-?8|UNICODE)$/i.test(encoding))
      return Promise.reject(new DatabaseError(`client_encoding was set to ${encoding}. It must stay UTF8.`, 'fatal'));
    const wire = this.#wire;
    const stopWatching = watchSocketTimeout(wire.stream, this.options.socketTimeoutMillis);
    return new Promise<void>((resolve, reject) => {
      let pendingDeferred = 0;
      const ignore = (): void => undefined;
      const query = {
        submit: () => {
          wire.stream.cork();
          this.#exchange = exchange;
          const wasIdle = this.client.getTransactionStatus() === 'I';
          const isIdle = wasIdle && !this.#deferred.length;
          if (wasIdle && this.scope && !exchange.isInScope) this.#deferred.unshift(this.scope.local);
          // Each is sent on its own, so that they run even if the statement has a syntax error.
          for (const text of this.#deferred.splice(0)) {
            wire.parse({ text, types: [] });
            wire.bind({ values: [] });
            wire.execute({ rows: 0 });
            pendingDeferred++;
          }
          exchange.send(wire, isIdle);
          if (chunks) sendCopyData(wire, chunks);
          wire.stream.uncork();
        },
        handleRowDescription: ({ fields }: { fields: pg.FieldDef[] }) => exchange.described(fields),
        handleCommandComplete: ({ text }: { text: string }) =>
          pendingDeferred ? pendingDeferred-- : exchange.completed(text),
        handlePortalSuspended: () => exchange.completed(''),
        handleCopyInResponse: () => chunks ?? wire.sendCopyFail('A statement has no data to copy.'),
        handleError: (error: unknown) => {
          // A deferred statement has failed. The server now ignores what it gets, and its savepoints are not known.
          if (pendingDeferred) wire.stream.destroy();
          reject(databaseError(pendingDeferred ? new Error(messageOf(error)) : error));
        },
        handleReadyForQuery: () => resolve(),
        handleEmptyQuery: ignore,
        handleCopyData: ignore,
      };
      this.client.query(query);
    }).finally(stopWatching);
  }
}
