import { Readable, type Duplex } from 'node:stream';
import type { Connection, QueryError, ResultSetHeader } from 'mysql2';
import { tuning } from '../../io/tuning.js';
import { messageOf } from '../../values/errors.js';
import { ByteWriter } from '../../values/byte-writer.js';
import type { Row } from '../../values/value.js';
import type { Options } from '../connection/address.js';
import type { BatchSupport } from '../batch/support.js';
import type { Operand } from '../batch/terms.js';
import type { DialectOverrides } from '../dialect.js';
import type { SqlColumn } from '../encoding/columns.js';
import type { Parameter } from '../encoding/parameters.js';
import { watchSocketTimeout } from '../connection/socket-timeout.js';
import { connectionLost, DatabaseError } from '../errors.js';
import type { FlowControl, Pipeline, Session } from '../session.js';
import { placeholderFiller } from '../sql/sql-text.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { localFilesIn, sendableFile } from './local-files.js';
import { sendCommand, socketOf, tapRows, type Packet, type ResultsSink } from './driver-internals.js';
import { cutWithin } from './packet-limit.js';
import { plainSyntax, syntax } from './syntax.js';
import { columnOf, type ColumnDefinition } from './types.js';

type Chunks = Iterable<Buffer> | AsyncIterable<Buffer>;

const SET_OPTION = 27;
const MULTI_STATEMENTS_ON = 0;
const MULTI_STATEMENTS_OFF = 1;
/** A full disk, a shutdown, a lock time-out, and a query or connection that was killed. */
const FATAL_CODES = [1021, 1053, 1114, 1153, 1205, 1317, 1927];
const DEADLOCK = 1213;
/** A kind of statement that cannot be prepared, and a write that is not even prepared in a read-only transaction. */
const UNPREPARABLE_CODES = [1295, 1792];
/** Room for what a packet holds besides its statement. */
const PACKET_OVERHEAD = 8;
const MAX_HEX_DIGITS = 4096;

function databaseError(error: QueryError | DatabaseError): DatabaseError {
  if (error instanceof DatabaseError) return error;
  if (error.fatal || !error.sqlState) return connectionLost(messageOf(error));
  if (error.errno === DEADLOCK) return new DatabaseError(error.message, 'deadlock');
  return new DatabaseError(error.message, FATAL_CODES.includes(error.errno ?? 0) ? 'fatal' : 'statement');
}

export class MysqlSession implements Session {
  readonly framing = 'packets';
  batch: BatchSupport | undefined;
  pipeline: Pipeline | undefined;
  overrides: DialectOverrides | undefined;
  /** The server's max_allowed_packet. It drops a connection that sends more. */
  packetBytes = Infinity;
  readonly #fillers = { escaping: placeholderFiller(syntax), plain: placeholderFiller(plainSyntax) };
  readonly #rows = new ByteWriter();
  readonly #chunkBytes = tuning.chunkBytes;
  readonly #socketTimeoutMillis: number;
  readonly #socket: Duplex;
  #limit = 0;
  #allowsScripts = false;
  #lost: QueryError | DatabaseError | undefined;
  #fail: ((error: QueryError | DatabaseError) => void) | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly options: Options,
    private readonly connectAgain: () => Promise<Connection>,
  ) {
    this.#socket = socketOf(connection);
    this.#socketTimeoutMillis = options.number('socketTimeout', 0);
    connection.on('error', (error: QueryError) => {
      this.#lost ??= error;
      this.#fail?.(error);
    });
  }

  async run(statement: Statement, sink?: RowSink): Promise<Completion> {
    const { limit = 0 } = statement;
    const sql = this.textOf(statement);
    if (limit !== this.#limit) await this.#setLimit(limit);
    return this.#first(sql, sink);
  }

  async prepare({ sql }: Statement): Promise<SqlColumn[] | undefined> {
    const columns = await this.#await<ColumnDefinition[] | undefined>((done) =>
      this.connection.prepare(sql, (error, prepared) => {
        if (error) return UNPREPARABLE_CODES.includes(error.errno ?? 0) ? done() : done(error);
        this.connection.unprepare(sql);
        done(null, (prepared as unknown as { columns: ColumnDefinition[] }).columns);
      }),
    );
    return columns && this.#columnsOf(columns);
  }

  /**
   * Turns on or off the server's support for several statements in one query. `run` turns it off again when that
   * matters.
   */
  async allowScripts(isOn: boolean): Promise<void> {
    if (isOn !== this.#allowsScripts)
      await this.command(Buffer.from([SET_OPTION, isOn ? MULTI_STATEMENTS_ON : MULTI_STATEMENTS_OFF, 0]), () => true);
    this.#allowsScripts = isOn;
  }

  async runScript(script: string, limit: number, sink: ResultsSink<SqlColumn>): Promise<void> {
    if (limit !== this.#limit) await this.#setLimit(limit);
    await this.#send(script, { ...sink, columns: (fields) => sink.columns(this.#columnsOf(fields)) });
  }

  /** Runs a LOAD DATA LOCAL. Whatever file the server asks for, it gets `data`. */
  load(sql: string, data: Chunks): Promise<Completion> {
    return this.#first(sql, undefined, data);
  }

  async reset(): Promise<void> {
    this.flow.resume();
    await this.#await((done) => this.connection.reset(done));
    this.#limit = 0;
  }

  /** See `sendCommand`. */
  command(body: Buffer, take: (packet: Packet) => boolean): Promise<void> {
    return this.#await((done) => sendCommand(this.connection, body, take, done));
  }

  get id(): number {
    return this.connection.threadId;
  }

  get usesFieldZones(): boolean {
    return !this.options.isOn('useLegacyDatetimeCode', true);
  }

  get flow(): FlowControl {
    return this.connection;
  }

  literal(text: string): string {
    if (!/['\\]/.test(text)) return `'${text}'`;
    return `'${text.replace(this.#hasEscapes ? /['\\]/g : /'/g, '$&$&')}'`;
  }

  /** A parameter as Connector/J writes it into a statement. */
  value({ type, text }: Parameter): string {
    if (text === null) return 'NULL';
    if (type === 'binary' && text.length <= MAX_HEX_DIGITS) return `x'${text}'`;
    // In hexadecimal, bytes could fill only half a packet.
    if (type === 'binary') return `FROM_BASE64('${Buffer.from(text, 'hex').toString('base64')}')`;
    if (type === 'text' || type === 'time' || type === 'untyped') return this.literal(text);
    if (type === 'double' && !Number.isFinite(Number(text))) throw new DatabaseError(`MySQL cannot hold ${text}.`);
    return text;
  }

  /** Makes a function that writes an operand's value in a row as a literal. */
  literalMaker({ binding, index }: Operand): (row: Row) => string {
    return (row) => this.value(binding.bind(row[index]));
  }

  async cancel(): Promise<void> {
    this.#socket.destroy();
    this.#fail?.(new Error('it was cancelled') as QueryError);
    // If this does not get through, the server stops once it finds the first connection gone.
    const killer = await this.connectAgain().catch(() => undefined);
    if (!killer) return;
    await new Promise((resolve) => killer.query(`KILL ${this.connection.threadId}`, resolve));
    killer.destroy();
  }

  async close(): Promise<void> {
    this.flow.resume();
    if (!this.#lost && !this.#socket.destroyed) await new Promise((resolve) => this.connection.end(resolve));
    else this.#socket.destroy();
  }

  /** The driver follows the server's sql_mode, and doubles a backslash unless that has NO_BACKSLASH_ESCAPES. */
  get #hasEscapes(): boolean {
    return this.connection.escape('\\') === "'\\\\'";
  }

  /** A statement's SQL with its parameters written in. */
  textOf({ sql, parameters }: Statement): string {
    if (!parameters?.length) return sql;
    const fill = this.#hasEscapes ? this.#fillers.escaping : this.#fillers.plain;
    return fill(sql, parameters.length, (i) => this.value(parameters[i]));
  }

  async #setLimit(limit: number): Promise<void> {
    this.#limit = limit;
    await this.#first(`SET sql_select_limit = ${limit || 'DEFAULT'}`);
  }

  #columnsOf(fields: ColumnDefinition[]): SqlColumn[] {
    return fields.map((each) => columnOf(each, this.options));
  }

  /** Gives the sink the first result that has rows. */
  async #first(sql: string, sink?: RowSink, data?: Chunks): Promise<Completion> {
    if (this.#allowsScripts && !this.options.isOn('allowMultiQueries') && sql.includes(';'))
      await this.allowScripts(false);
    let first: number | undefined;
    let results = 0;
    const header = await this.#send(
      sql,
      {
        columns: (fields) => {
          if (++results === 1) sink?.columns(this.#columnsOf(fields));
        },
        rows: (chunk) => results === 1 && sink?.rows(chunk),
        ended: (count) => (first ??= count),
      },
      data,
    );
    const key = header?.insertId ? String(header.insertId) : undefined;
    return { count: first ?? 0, key, warnings: header?.warningStatus };
  }

  async #send(
    sql: string,
    sink: ResultsSink<ColumnDefinition>,
    data?: Chunks,
  ): Promise<Partial<ResultSetHeader> | undefined> {
    const bytes = Buffer.byteLength(sql) + PACKET_OVERHEAD;
    if (bytes > this.packetBytes)
      throw new DatabaseError(
        `The statement has ${bytes} bytes, but the server's max_allowed_packet is ${this.packetBytes}.`,
      );
    let names: string[] | undefined;
    // Whichever file the server asks for, it gets the next that the text names.
    const nextFile = (): Chunks => sendableFile((names ??= localFilesIn(sql, this.#hasEscapes)).shift(), this.options);
    const infileStreamFactory = (): Readable => Readable.from(this.#filePackets(data ?? nextFile()));
    const results = await this.#await<unknown>((done) => {
      const command = this.connection.query({ sql, infileStreamFactory }, done);
      const sizes = { rows: this.#rows, chunkBytes: this.#chunkBytes, limit: this.#limit || Infinity };
      tapRows(command, sink, sizes);
    });
    return (Array.isArray(results) ? results[0] : results) as Partial<ResultSetHeader> | undefined;
  }

  async *#filePackets(chunks: Chunks): AsyncGenerator<Buffer> {
    let hasBegun = false;
    try {
      for await (const packet of cutWithin(chunks, this.packetBytes - PACKET_OVERHEAD)) {
        hasBegun = true;
        yield packet;
      }
    } catch (error) {
      if (!hasBegun) throw new DatabaseError(messageOf(error));
      // The driver would end the file here, and the server would keep the part that it already has.
      const failure = new DatabaseError(messageOf(error), 'fatal');
      this.#socket.destroy();
      this.#fail?.(failure);
      this.#lost ??= failure;
      throw failure;
    }
  }

  /** Starts one of the driver's commands, and waits for it or for the connection's end. */
  #await<T = void>(start: (done: (error?: QueryError | null, result?: T) => void) => void): Promise<T> {
    if (this.#lost) return Promise.reject(databaseError(this.#lost));
    const stopWatching = watchSocketTimeout(this.#socket, this.#socketTimeoutMillis);
    return new Promise<T>((resolve, reject) => {
      const fail = (this.#fail = (error) => reject(databaseError(error)));
      start((error, result) => (error ? fail(error) : resolve(result as T)));
    }).finally(stopWatching);
  }
}
