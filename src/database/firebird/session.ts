import type { EventEmitter } from 'node:events';
import Firebird, { type Database, type Options, type Transaction } from 'node-firebird';
import { messageOf } from '../../values/errors.js';
import type { Address } from '../connection/address.js';
import { Pause } from '../connection/pause.js';
import { Chunker } from '../encoding/chunker.js';
import type { SqlColumn } from '../encoding/columns.js';
import { connectionLost, DatabaseError } from '../errors.js';
import type { Session } from '../session.js';
import { quotedText } from '../sql/script-format.js';
import { placeholderFiller, withoutLeadingComments } from '../sql/sql-text.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { precisionSql } from './catalog.js';
import { bytesPerCharacter, decodeText, hasCursor, neverReconnects, readAsText } from './driver-internals.js';
import { encodingOf } from './options.js';
import { beginReadOnly, syntax, transactionSql } from './syntax.js';
import { cellOf, columnOf, placeholderOf, valueOf, type Cell, type Described } from './types.js';

type BlobReader = (transaction: Transaction, done: (error: unknown, name: string, blob: EventEmitter) => void) => void;
type Fetched = { data?: (Cell | BlobReader)[][]; fetched?: boolean } | undefined;

const DEFAULT_PORT = 3050;
const ROWS_PER_FETCH = 400;
const DEADLOCK = 335_544_336;
/** A failing disk, a lock that was not granted, a shutdown and a cancellation. */
const FATAL_CODES = [335_544_344, 335_544_345, 335_544_510, 335_544_528, 335_544_794, 335_544_856];
const GIVES_ROWS = /^[\s(]*(select|with|execute)\b|\breturning\b/i;

function databaseError(error: unknown): DatabaseError {
  if (error instanceof DatabaseError) return error;
  const { gdscode } = error as { gdscode?: number };
  if (!gdscode) return connectionLost(messageOf(error));
  if (gdscode === DEADLOCK) return new DatabaseError(messageOf(error), 'deadlock');
  return new DatabaseError(messageOf(error), FATAL_CODES.includes(gdscode) ? 'fatal' : 'statement');
}

function readBlob(read: BlobReader, transaction: Transaction): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const parts: Buffer[] = [];
    read(transaction, (error, _, blob) => {
      if (error) return reject(databaseError(error));
      blob.on('data', (part: Buffer) => parts.push(part)).on('error', reject);
      blob.on('end', () => resolve(Buffer.concat(parts)));
    });
  });
}

export class FirebirdSession implements Session {
  readonly framing = 'packed';
  readonly flow = new Pause();
  readonly #fill = placeholderFiller(syntax);
  /** By table and column. */
  readonly #precisions = new Map<string, number | undefined>();
  #transaction: Transaction | undefined;
  #running: Promise<unknown> | undefined;
  #isCancelled = false;

  private constructor(
    private readonly database: Database,
    private readonly encoding: string,
  ) {
    // The running statement and every later one fail with the same error.
    (database as unknown as EventEmitter).on('error', () => undefined);
  }

  static async open({ host, port, database, user, password, options }: Address): Promise<Session> {
    const encoding = encodingOf(options);
    const settings: Options = {
      ...{ host, port: port || DEFAULT_PORT, database, user, password },
      role: options.get('roleName') || undefined,
      encoding: encoding as Options['encoding'],
      numericMode: Firebird.NUMERIC_MODE_STRING,
      blobChunkSize: 32_000,
      blobReadChunkSize: 32_000,
      ...neverReconnects,
    };
    return new FirebirdSession(await Firebird.attachAsync(settings), encoding);
  }

  run(statement: Statement, sink?: RowSink): Promise<Completion> {
    const running = this.#inTransaction(statement, sink).catch((error: unknown) =>
      Promise.reject(databaseError(error)),
    );
    this.#running = running.catch(() => undefined);
    return running;
  }

  literal(text: string): string {
    return quotedText(text);
  }

  async cancel(): Promise<void> {
    this.#isCancelled = true;
    await this.database.cancelAsync().catch(() => undefined);
    await this.close();
  }

  /** A connection that is lost has nothing left to close. */
  async close(): Promise<void> {
    this.flow.resume();
    await this.#running;
    await this.#transaction?.rollbackAsync().catch(() => undefined);
    await this.database.detachAsync().catch(() => undefined);
  }

  /** Like the JDBC driver, it reads the last committed version of a row, and waits for locks. */
  #begin(readOnly = false): Promise<Transaction> {
    return this.database.transactionAsync({ isolation: Firebird.ISOLATION_READ_UNCOMMITTED, wait: true, readOnly });
  }

  /** Every statement needs a transaction. If none is open, it gets its own. */
  async #inTransaction(statement: Statement, sink?: RowSink): Promise<Completion> {
    const { sql } = statement;
    const open = this.#transaction;
    if (sql === transactionSql.begin || sql === beginReadOnly) {
      this.#transaction ??= await this.#begin(sql === beginReadOnly);
    } else if (/^(commit|rollback)(\s+work)?$/i.test(sql)) {
      await (/^c/i.test(sql) ? open?.commitAsync() : open?.rollbackAsync());
      this.#transaction = undefined;
    } else if (open) {
      return this.#execute(open, statement, sink);
    } else {
      const own = await this.#begin();
      try {
        const completion = await this.#execute(own, statement, sink);
        await own.commitAsync();
        return completion;
      } catch (error) {
        await own.rollbackAsync().catch(() => undefined);
        throw error;
      }
    }
    return { count: 0 };
  }

  async #execute(transaction: Transaction, statement: Statement, sink?: RowSink): Promise<Completion> {
    const { sql, parameters = [], limit, keyColumn } = statement;
    if (keyColumn === '*')
      throw new DatabaseError('Table output cannot return a generated key from Firebird.', 'fatal');
    const marked = parameters.length ? this.#fill(sql, parameters.length, (i) => placeholderOf(parameters[i])) : sql;
    const values = parameters.map(valueOf);
    if (!GIVES_ROWS.test(withoutLeadingComments(sql, syntax)))
      return { count: (await transaction.executeAsync(marked, values, { withMeta: true })).affectedRows };

    const prepared = await transaction.newStatementAsync(marked);
    try {
      const described = readAsText(prepared);
      const columns = await this.#columnsOf(described, transaction);
      if (columns.length) sink?.columns(columns);
      const rows = new Chunker(sink, limit);
      let result = (await prepared.executeAsync(transaction, values)) as Fetched;
      for (;;) {
        for (const row of result?.data ?? []) {
          const cells: (string | Buffer | null)[] = [];
          for (const [i, cell] of row.entries())
            cells.push(
              typeof cell === 'function'
                ? await this.#readBlob(cell, transaction, columns[i])
                : cellOf(cell, described[i]),
            );
          rows.add(cells);
        }
        await this.flow.over();
        if (this.#isCancelled) throw connectionLost('it was cancelled');
        if (!hasCursor(prepared) || result?.fetched || rows.isFull) break;
        result = (await prepared.fetchAsync(transaction, Math.min(limit || Infinity, ROWS_PER_FETCH))) as Fetched;
      }
      rows.flush();
      return { count: rows.count };
    } finally {
      await prepared.dropAsync().catch(() => undefined);
    }
  }

  async #readBlob(read: BlobReader, transaction: Transaction, { type }: SqlColumn): Promise<string | Buffer> {
    const bytes = await readBlob(read, transaction);
    return type === 'text' ? decodeText(bytes, this.encoding) : bytes;
  }

  /** The precision of a decimal decides its field's type, and only the catalog has it. */
  async #columnsOf(described: Described[], transaction: Transaction): Promise<SqlColumn[]> {
    const columns = described.map((each) => columnOf(each, bytesPerCharacter(this.encoding)));
    for (const [i, { relation, field }] of described.entries()) {
      if (columns[i].type !== 'decimal' || !relation || !field) continue;
      const key = JSON.stringify([relation, field]);
      if (!this.#precisions.has(key))
        this.#precisions.set(
          key,
          (await transaction.executeAsync<number[]>(precisionSql, [relation, field])).at(0)?.[0],
        );
      columns[i].size = this.#precisions.get(key) || columns[i].size;
    }
    return columns;
  }
}
