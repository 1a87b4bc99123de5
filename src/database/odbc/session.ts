import type { BatchSupport } from '../batch/support.js';
import type { Options } from '../connection/address.js';
import type { DialectOverrides } from '../dialect.js';
import { DatabaseError } from '../errors.js';
import type { FlowControl, Pipeline, Session } from '../session.js';
import { quotedText } from '../sql/script-format.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { listings } from './catalog.js';
import type { ConnectionThread, DriverSink } from './connection-thread.js';
import { blockOf } from './parameters.js';
import { OdbcPipeline } from './pipeline.js';
import type { OdbcServer } from './server.js';
import { control } from './syntax.js';
import { columnOf } from './types.js';

export class OdbcSession implements Session {
  readonly framing = 'packed';
  readonly flow: FlowControl | undefined;
  readonly pipeline: Pipeline;
  id: number | undefined;
  batch: BatchSupport | undefined;

  constructor(
    private readonly thread: ConnectionThread,
    private readonly server: Partial<OdbcServer>,
    readonly overrides: DialectOverrides,
    private readonly options: Options,
  ) {
    thread.isFatal = server.isFatal;
    this.flow = server.locksWhileReading ? undefined : thread.flow;
    this.pipeline = new OdbcPipeline(this, thread, server);
  }

  async run(statement: Statement, sink?: RowSink): Promise<Completion> {
    const { thread, server } = this;
    const { sql, parameters = [], limit = 0, keyColumn, outputs } = statement;
    if (keyColumn) return this.#insertForKey({ sql, parameters }, keyColumn, sink);
    if (sql === control.begin) return thread.ask('begin', []).then(() => ({ count: 0 }));
    if (sql === control.commit || sql === control.rollback)
      return thread.ask('end', [sql === control.commit]).then(() => ({ count: 0 }));
    const listing = listings.get(sql)?.(parameters.map(({ text }) => text));
    if (listing) return { count: await thread.ask('list', listing, this.#driverSink(sink)) };
    if (sql.includes('\0')) throw new DatabaseError('SQL that is sent through ODBC cannot hold a NUL character.');
    const block = parameters.length ? blockOf([parameters], server, outputs) : undefined;
    return {
      count: await thread.ask('run', [this.textOf(statement), block, limit || Infinity], this.#driverSink(sink)),
    };
  }

  /** The SQL that the driver gets. */
  textOf(statement: Statement): string {
    return (statement.parameters?.length && this.server.withCasts?.(statement, this.options)) || statement.sql;
  }

  literal(text: string): string {
    return this.overrides.scriptFormat?.textLiteral(text) ?? quotedText(text);
  }

  cancel(): Promise<void> {
    return this.thread.cancel();
  }

  close(): Promise<void> {
    return this.thread.close();
  }

  async #insertForKey(insert: Statement, column: string, sink?: RowSink): Promise<Completion> {
    const { returning, keySql } = this.server;
    if (returning) return this.run({ ...insert, sql: returning(insert.sql, column) }, sink);
    if (!keySql) throw new DatabaseError('The generated key of this database cannot be read through ODBC.', 'fatal');
    const completion = await this.run(insert);
    await this.run({ sql: keySql }, sink);
    return completion;
  }

  #driverSink(sink: RowSink | undefined): DriverSink | undefined {
    return (
      sink && {
        columns: (columns) =>
          sink.columns(columns.map((each) => ({ ...columnOf(each), ...this.server.column?.(each) }))),
        rows: (chunk) => sink.rows(chunk),
      }
    );
  }
}
