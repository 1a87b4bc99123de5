import { DuckDBInstance, ResultReturnType, type DuckDBConnection } from '@duckdb/node-api';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { messageOf } from '../../values/errors.js';
import { zoneNamed } from '../../values/zone.js';
import type { Address } from '../connection/address.js';
import { Pause } from '../connection/pause.js';
import { Chunker } from '../encoding/chunker.js';
import { connectionLost, DatabaseError } from '../errors.js';
import { ManyRows } from '../many-rows.js';
import { multiRowInserts } from '../multi-row-insert.js';
import type { Session } from '../session.js';
import { quotedText } from '../sql/script-format.js';
import { splitScript } from '../sql/sql-text.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { syntax, transactionSql } from './syntax.js';
import { cellOf, columnOf, typeOf, valueOf } from './types.js';

/** A failing disk, no memory, an interruption, and a conflict with another transaction. */
const FATAL = /^(.*: )?(IO|Out of Memory|INTERRUPT|INTERNAL|FATAL|TransactionContext) Error/i;
const INSTALLS = /^(force\s+)?install\b|^update\s+extensions\b|^(set|pragma)\b[^]*autoinstall_known_extensions/i;

export class DuckDbSession implements Session {
  readonly framing = 'packed';
  readonly flow = new Pause();
  readonly pipeline = new ManyRows(
    this,
    transactionSql,
    multiRowInserts(this, { maxParameters: 5000, failsCleanly: false }),
  );
  #running: Promise<unknown> | undefined;
  #isCancelled = false;

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
  ) {}

  static async open({ database }: Address): Promise<Session> {
    const file = !database || database === ':memory:' ? ':memory:' : resolveLocalPath(database);
    // A file can be opened only once in a process, so its connections share an instance.
    const instance = await DuckDBInstance.fromCache(file, { autoinstall_known_extensions: 'false' });
    const session = new DuckDbSession(instance, await instance.connect());
    await session.run({ sql: `SET TimeZone = ${quotedText(zoneNamed().id)}` }).catch(async (error: unknown) => {
      await session.close();
      throw error;
    });
    return session;
  }

  run(statement: Statement, sink?: RowSink): Promise<Completion> {
    const running = this.#execute(statement, sink).catch((error: unknown) => {
      if (error instanceof DatabaseError) throw error;
      throw new DatabaseError(messageOf(error), FATAL.test(messageOf(error)) ? 'fatal' : 'statement');
    });
    this.#running = running.catch(() => undefined);
    return running;
  }

  literal(text: string): string {
    return quotedText(text);
  }

  cancel(): Promise<void> {
    this.#isCancelled = true;
    this.connection.interrupt();
    return this.close();
  }

  async close(): Promise<void> {
    this.flow.resume();
    await this.#running;
    this.connection.closeSync();
    this.instance.closeSync();
  }

  async #execute({ sql, parameters = [], limit, keyColumn }: Statement, sink?: RowSink): Promise<Completion> {
    if (/install|extensions/i.test(sql) && splitScript(sql, syntax).some((each) => INSTALLS.test(each)))
      throw new DatabaseError("samovar does not download DuckDB's extensions. Install them with DuckDB itself.");
    const text = keyColumn ? `${sql} RETURNING ${keyColumn}` : sql;
    const values = parameters.length ? parameters.map(valueOf) : undefined;
    const result = await this.connection.stream(text, values, parameters.map(typeOf));
    try {
      if (result.returnType !== ResultReturnType.QUERY_RESULT)
        return { count: Number((await result.getRows()).at(0)?.[0]) || result.rowsChanged };
      sink?.columns(result.columnNames().map((name, i) => columnOf(name, result.columnType(i))));
      const rows = new Chunker(sink, limit);
      for await (const chunk of result) {
        for (const row of chunk.getRows()) rows.add(row.map(cellOf));
        await this.flow.over();
        if (this.#isCancelled) throw connectionLost('it was cancelled');
        if (rows.isFull) break;
      }
      rows.flush();
      return { count: rows.count };
    } finally {
      result.closeSync();
    }
  }
}
