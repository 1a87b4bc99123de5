import pg from 'pg';
import { messageOf } from '../../values/errors.js';
import type { Address } from '../connection/address.js';
import { Chunker } from '../encoding/chunker.js';
import { connectionLost, DatabaseError } from '../errors.js';
import { ManyRows } from '../many-rows.js';
import { multiRowInserts } from '../multi-row-insert.js';
import { columnOf } from '../postgresql/types.js';
import type { Session } from '../session.js';
import { quotedText } from '../sql/script-format.js';
import { placeholderFiller } from '../sql/sql-text.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { syntax, transactionSql } from './syntax.js';
import { literalOf } from './types.js';

const DEFAULT_PORT = 5435;
/** A deadlock, a lock time-out, a cancellation, a failing or damaged file, no memory, and a closed database. */
const FATAL_STATES = /^(40001|HYT00|57014|90028|9003[01]|90108|90098|90121)$/;

function databaseError(error: unknown): DatabaseError {
  if (!(error instanceof pg.DatabaseError)) return connectionLost(messageOf(error));
  // The rest of the message is the statement, with all its values.
  const [message] = error.message.split('; SQL statement:');
  return new DatabaseError(message, FATAL_STATES.test(error.code ?? '') ? 'fatal' : 'statement');
}

/**
 * H2 in its PostgreSQL server mode. After an error, it does not skip the rest of a prepared statement's messages as
 * PostgreSQL does, so parameters are written into the SQL.
 */
export class H2Session implements Session {
  readonly framing = 'packed';
  readonly #fill = placeholderFiller(syntax);
  readonly pipeline = new ManyRows(
    this,
    transactionSql,
    multiRowInserts(this, { maxParameters: 5000, failsCleanly: true }),
  );
  #isWaiting = false;

  private constructor(private readonly client: pg.Client) {
    // The server sends the rest of a reply only when its first part is acknowledged, which takes 40 ms unless we send
    // something. It ignores this message.
    client.connection.stream.on('data', () => this.#isWaiting && client.connection.flush());
  }

  static async open({ host, port, database, user, password, options }: Address): Promise<Session> {
    const client = new pg.Client({
      host,
      port: port || DEFAULT_PORT,
      database,
      user,
      password: () => password,
      ssl: false,
      connectionTimeoutMillis: 1000 * options.number('loginTimeout', 30),
      types: { getTypeParser: () => String },
    });
    // The running query and every later one fail with the same error.
    await client.on('error', () => undefined).connect();
    return new H2Session(client);
  }

  get flow(): Session['flow'] {
    return this.client.connection.stream;
  }

  async run({ sql, parameters = [], limit, keyColumn }: Statement, sink?: RowSink): Promise<Completion> {
    const filled = parameters.length ? this.#fill(sql, parameters.length, (i) => literalOf(parameters[i])) : sql;
    if (filled.includes('\0')) throw new DatabaseError("A NUL character cannot be sent in PostgreSQL's protocol.");
    const text = keyColumn ? `SELECT ${keyColumn} FROM FINAL TABLE (${filled})` : filled;
    const rows = new Chunker(sink, limit);
    const describe = ({ fields }: pg.QueryResultBase): void => {
      if (fields.length && !rows.count) sink?.columns(fields.map(columnOf));
    };
    const result = await new Promise<pg.QueryResultBase>((resolve, reject) => {
      const query = new pg.Query<(string | null)[]>({ text, rowMode: 'array' } as pg.QueryConfig);
      query.on('row', (row, own) => {
        describe(own as pg.QueryResultBase);
        rows.add(row);
      });
      query.on('error', (error) => reject(databaseError(error)));
      query.on('end', (results) => resolve([results].flat()[0]));
      this.#isWaiting = true;
      this.client.query(query);
    }).finally(() => (this.#isWaiting = false));
    describe(result);
    rows.flush();
    return { count: rows.count || (result.rowCount ?? 0) };
  }

  literal(text: string): string {
    return quotedText(text);
  }

  /** The server rolls back once it finds the connection gone. */
  cancel(): Promise<void> {
    this.client.connection.stream.destroy();
    return Promise.resolve();
  }

  close(): Promise<void> {
    this.client.connection.stream.resume();
    return this.client.end();
  }
}
