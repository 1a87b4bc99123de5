import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { ClickHouseError, ClickHouseLogLevel, createClient } from '@clickhouse/client';
import type { ClickHouseClient, ClickHouseSettings } from '@clickhouse/client';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { readLocalFile } from '../../io/local-files.js';
import { messageOf } from '../../values/errors.js';
import type { Address } from '../connection/address.js';
import { Pause } from '../connection/pause.js';
import { Chunker } from '../encoding/chunker.js';
import type { SqlColumn } from '../encoding/columns.js';
import { connectionLost, DatabaseError } from '../errors.js';
import { ManyRows } from '../many-rows.js';
import { partsOfInsert } from '../multi-row-insert.js';
import { collect } from '../raw-query.js';
import type { Session } from '../session.js';
import { placeholderFiller } from '../sql/sql-text.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { scriptFormat } from './script-format.js';
import { syntax, transactionSql } from './syntax.js';
import { cellsOf, lineOf, linesOf } from './tab-separated.js';
import { columnOf, literalOf } from './types.js';

const DAY_MILLIS = 86_400_000;
const CANCEL_MILLIS = 2000;
/** Values that do not parse, are out of range or break a constraint. The server finds these before it writes a row. */
const BAD_VALUES = [6, 26, 27, 38, 41, 69, 70, 72, 117, 131, 376, 469, 691];

const codeOf = (error: unknown): number =>
  Number(error instanceof ClickHouseError ? error.code : /^Code: (\d+)/.exec(messageOf(error))?.[1]);

function clientOf({ host, port, database, user, password, options }: Address): ClickHouseClient {
  const isSecure = options.isOn('ssl');
  const authority = options.get('sslrootcert');
  return createClient({
    url: `http${isSecure ? 's' : ''}://${host.includes(':') ? `[${host}]` : host}:${port || (isSecure ? 8443 : 8123)}`,
    username: user || 'default',
    password,
    database: database || 'default',
    application: 'samovar',
    request_timeout: options.number('socket_timeout', DAY_MILLIS),
    tls: isSecure && authority ? { ca_cert: readLocalFile(resolveLocalPath(authority)) } : undefined,
    log: { level: ClickHouseLogLevel.OFF },
    clickhouse_settings: {
      default_format: 'TabSeparatedWithNamesAndTypes',
      // Without this, an error in the middle of a result would come as its last row.
      wait_end_of_query: 1,
      ...(options.get('readonly') && { readonly: options.get('readonly') }),
    },
  });
}

/** ClickHouse through its HTTP interface. */
export class ClickHouseSession implements Session {
  readonly framing = 'packed';
  readonly flow = new Pause();
  readonly pipeline = new ManyRows(this, transactionSql, {
    failsCleanly: true,
    accepts: (statement) => !!partsOfInsert(statement),
    maxRows: () => Infinity,
    send: (statements) => this.#insert(statements).then(() => statements.map(() => 1)),
  });
  readonly #client: ClickHouseClient;
  readonly #fill = placeholderFiller(syntax);
  /** The server keeps the settings and temporary tables of a session. */
  readonly #sessionId = randomUUID();
  readonly #stop = new AbortController();
  /** The columns of each INSERT, by its SQL. */
  readonly #targets = new Map<string, SqlColumn[]>();
  #queryId = '';

  constructor(address: Address) {
    this.#client = clientOf(address);
  }

  async run(statement: Statement, sink?: RowSink): Promise<Completion> {
    const { sql, parameters = [], limit, keyColumn } = statement;
    if (keyColumn) throw new DatabaseError('ClickHouse generates no keys.', 'fatal');
    if (partsOfInsert(statement)?.row.split(',').length === parameters.length)
      return this.#insert([statement]).then(() => ({ count: 1 }));
    const query = parameters.length ? this.#fill(sql, parameters.length, (i) => literalOf(parameters[i])) : sql;
    return this.#send(query, limit, sink).catch((error: unknown) => {
      throw codeOf(error) ? new DatabaseError(messageOf(error).trim()) : connectionLost(messageOf(error));
    });
  }

  literal(text: string): string {
    return scriptFormat.textLiteral(text);
  }

  async cancel(): Promise<void> {
    this.#stop.abort();
    const query = `KILL QUERY WHERE query_id = '${this.#queryId}'`;
    // If this does not get through, the query runs to its end.
    await this.#client.command({ query, abort_signal: AbortSignal.timeout(CANCEL_MILLIS) }).catch(() => undefined);
    await this.close();
  }

  close(): Promise<void> {
    this.flow.resume();
    return this.#client.close();
  }

  async #insert(statements: readonly Statement[]): Promise<void> {
    const [first] = statements;
    const { table, columns: names } = partsOfInsert(first) as Record<'table' | 'columns', string>;
    const columns =
      this.#targets.get(first.sql) ?? (await collect(this, { sql: `SELECT ${names} FROM ${table} WHERE 0` })).columns;
    this.#targets.set(first.sql, columns);
    const lines = statements.map(({ parameters = [] }) => lineOf(parameters, columns));
    await this.#send(`INSERT INTO ${table} (${names}) FORMAT TabSeparated`, 0, undefined, lines.join('')).catch(
      (error: unknown) => {
        if (!codeOf(error)) throw connectionLost(messageOf(error));
        throw new DatabaseError(messageOf(error).trim(), BAD_VALUES.includes(codeOf(error)) ? 'statement' : 'fatal');
      },
    );
  }

  async #send(query: string, limit = 0, sink?: RowSink, data?: string): Promise<Completion> {
    const settings: ClickHouseSettings = limit ? { max_result_rows: String(limit), result_overflow_mode: 'break' } : {};
    const { stream } = await this.#client.exec({
      query,
      query_id: (this.#queryId = randomUUID()),
      session_id: this.#sessionId,
      abort_signal: this.#stop.signal,
      clickhouse_settings: { ...settings, session_timeout: '3600' },
      ...(data !== undefined && { values: Readable.from([data], { objectMode: false }) }),
    });
    const rows = new Chunker(sink, limit);
    let names: string[] | undefined;
    let columns: SqlColumn[] | undefined;
    for await (const lines of linesOf(stream)) {
      for (const line of lines) {
        if (columns) rows.add(cellsOf(line, columns));
        else if (!names) names = cellsOf(line).map(String);
        else {
          columns = cellsOf(line).map((type, i) => columnOf((names as string[])[i], String(type)));
          sink?.columns(columns);
        }
      }
      await this.flow.over();
    }
    rows.flush();
    return { count: rows.count };
  }
}
