import { once } from 'node:events';
import { connect } from 'node:net';
import pg from 'pg';
import { messageOf } from '../../model/errors.js';
import {
  connectionLost,
  DatabaseError,
  type Completion,
  type Flow,
  type RowSink,
  type Session,
  type Statement,
} from '../dialect.js';
import type { ParameterType } from '../parameters.js';
import { watchSilence } from '../silence.js';
import { markFiller } from '../sql-text.js';
import { PostgresBatch } from './batch.js';
import { tapRows } from './row-tap.js';
import { syntax } from './syntax.js';
import { columnOf, parameterOids } from './types.js';

/** The driver's protocol messages, which its typings leave out or get wrong. */
interface Wire extends Pick<pg.Connection, 'stream'> {
  query(text: string): void;
  parse(message: { text: string; types: number[] }): void;
  bind(message: { values: (string | null)[] }): void;
  describe(message: { type: 'P' }): void;
  execute(message: { rows: number }): void;
  sync(): void;
  sendCopyFromChunk(bytes: Buffer): void;
  endCopyFrom(): void;
  sendCopyFail(reason: string): void;
}

const CANCEL_REQUEST = 80_877_102;
const CANCEL_MILLIS = 2000;
const DEADLOCK = '40P01';
/** Lost connections, conflicts, exhausted resources, time-outs and shutdowns. */
const FATAL_STATES = /^(08|25P|40|53|55P03|57|58|XX)/;

function databaseError(error: unknown): DatabaseError {
  if (!(error instanceof pg.DatabaseError) || error.severity === 'FATAL') return connectionLost(messageOf(error));
  const kind = error.code === DEADLOCK ? 'deadlock' : FATAL_STATES.test(error.code ?? '') ? 'fatal' : 'statement';
  return new DatabaseError([error.message, error.detail].filter(Boolean).join('. '), kind);
}

/** It need not wait for the server to ask: after an error, the server drops the data. */
function sendCopyData(wire: Wire, chunks: Iterable<Buffer>): void {
  try {
    for (const chunk of chunks) wire.sendCopyFromChunk(chunk);
    wire.endCopyFrom();
  } catch (error) {
    wire.sendCopyFail(messageOf(error));
  }
}

export class PostgresSession implements Session {
  readonly oids: Record<ParameterType, number>;
  readonly batch: PostgresBatch | undefined;
  readonly #wire: Wire;
  readonly #fill = markFiller(syntax);
  readonly #deferred: string[] = [];
  #sink: RowSink | undefined;
  #lost: unknown;

  constructor(
    private readonly client: pg.Client,
    private readonly options: { sendsUntypedText: boolean; silenceMillis: number; batches: boolean },
  ) {
    this.oids = { ...parameterOids, text: options.sendsUntypedText ? 0 : parameterOids.text };
    this.batch = options.batches ? new PostgresBatch(this) : undefined;
    this.#wire = client.connection as unknown as Wire;
    client.on('error', (error) => (this.#lost ??= error));
    tapRows(this.#wire.stream, (piece) => this.#sink?.rows(piece));
  }

  async run({ sql, parameters = [], limit = 0, keyColumn }: Statement, sink?: RowSink): Promise<Completion> {
    const marked = parameters.length ? this.#fill(sql, parameters.length, (index) => `$${index + 1}`) : sql;
    const text = keyColumn ? `${marked} RETURNING ${keyColumn}` : marked;
    if (!parameters.length && !limit)
      return this.#submit((wire) => wire.query(text), sink, { isCommit: text === 'COMMIT' });
    return this.#submit((wire) => {
      wire.parse({ text, types: parameters.map(({ type }) => this.oids[type]) });
      wire.bind({
        values: parameters.map((each) =>
          each.type === 'binary' && each.text !== null ? `\\x${each.text}` : each.text,
        ),
      });
      wire.describe({ type: 'P' });
      wire.execute({ rows: limit });
      wire.sync();
    }, sink);
  }

  /** Runs a COPY FROM STDIN. The server works on each chunk while the next is made. */
  copy(sql: string, chunks: Iterable<Buffer>): Promise<Completion> {
    return this.#submit((wire) => wire.query(sql), undefined, { chunks });
  }

  defer(sql: string): void {
    this.#deferred.push(sql);
  }

  get flow(): Flow {
    return this.#wire.stream;
  }

  literal(text: string): string {
    return `E'${text.replace(/['\\]/g, '$&$&')}'`;
  }

  async cancel(): Promise<void> {
    const { host, port, processID, secretKey } = this.client as pg.Client & Record<'processID' | 'secretKey', number>;
    this.#wire.stream.destroy();
    const request = Buffer.alloc(16);
    [16, CANCEL_REQUEST, processID, secretKey].forEach((word, i) => request.writeInt32BE(word, 4 * i));
    const socket = connect({ host, port, signal: AbortSignal.timeout(CANCEL_MILLIS) }).end(request);
    // If this does not get through, the server stops once it finds the first connection gone.
    await once(socket.resume(), 'close').catch(() => undefined);
  }

  close(): Promise<void> {
    this.flow.resume();
    return this.client.end();
  }

  #submit(
    send: (wire: Wire) => void,
    sink?: RowSink,
    { chunks, isCommit }: { chunks?: Iterable<Buffer>; isCommit?: boolean } = {},
  ): Promise<Completion> {
    if (this.#lost) return Promise.reject(databaseError(this.#lost));
    const wire = this.#wire;
    const stopWatching = watchSilence(wire.stream, this.options.silenceMillis);
    return new Promise<Completion>((resolve, reject) => {
      let count: number | undefined;
      let results = 0;
      let owed = 0;
      const ignore = (): void => undefined;
      const query = {
        submit: () => {
          wire.stream.cork();
          // Each on its own, so that a syntax error in the statement cannot keep them from running.
          for (const text of this.#deferred.splice(0)) {
            wire.parse({ text, types: [] });
            wire.bind({ values: [] });
            wire.execute({ rows: 0 });
            owed++;
          }
          send(wire);
          wire.stream.uncork();
          if (chunks) sendCopyData(wire, chunks);
        },
        handleRowDescription: ({ fields }: { fields: pg.FieldDef[] }) => {
          this.#sink = results++ ? undefined : sink;
          this.#sink?.columns(fields.map(columnOf));
        },
        handleCommandComplete({ text }: { text: string }) {
          if (owed) owed--;
          else if (text === 'ROLLBACK' && isCommit)
            reject(new DatabaseError('An earlier error has undone the transaction.', 'fatal'));
          else count ??= Number(/\d*$/.exec(text)?.[0]);
        },
        handleCopyInResponse: () => chunks ?? wire.sendCopyFail('A statement has no data to copy.'),
        handleError: (error: unknown) => {
          // The server now drops all that it gets, and which savepoints it has is not known.
          if (owed) wire.stream.destroy();
          reject(databaseError(owed ? new Error(messageOf(error)) : error));
        },
        handleReadyForQuery: () => resolve({ count: count ?? 0 }),
        handleEmptyQuery: ignore,
        handlePortalSuspended: ignore,
        handleCopyData: ignore,
      };
      this.client.query(query);
    }).finally(stopWatching);
  }
}
