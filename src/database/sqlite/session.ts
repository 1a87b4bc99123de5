import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import { resolveLocalPath } from '../../io/file-system/file-system.js';
import { messageOf } from '../../values/errors.js';
import { ByteWriter } from '../../values/byte-writer.js';
import type { Address } from '../connection/address.js';
import { writeCell } from '../encoding/cells.js';
import type { SqlColumn } from '../encoding/columns.js';
import { DatabaseError } from '../errors.js';
import type { Session } from '../session.js';
import { quotedText } from '../sql/script-format.js';
import { standardSyntax, withoutLeadingComments } from '../sql/sql-text.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { longStatements, mayNeverEnd, type PlanStep } from './long-statements.js';
import { transactionSql } from './syntax.js';
import { columnOf, valueOf, type SqliteValue } from './types.js';

const ROWS_PER_CHUNK = 1000;
const RETRY_MILLIS = 10;
const READS_TABLES = /^(select|with|values|insert|replace|update|delete|create)\b[^]*\bfrom\b/i;
/** No memory, a disk that fails or is full, a damaged file, and one that cannot be opened or is no database. */
const FATAL_CODES = [7, 10, 11, 13, 14, 26];

interface Prepared {
  sql: string;
  statement: ReturnType<InstanceType<typeof DatabaseSync>['prepare']>;
  mayNeverEnd: boolean;
}

/** Lets other steps and the listeners of signals run. */
async function pause(mayBeLast: boolean): Promise<void> {
  await nextTurn();
  if (mayBeLast) longStatements.before?.();
}

export class SqliteSession implements Session {
  readonly framing = 'packed';
  readonly #database: InstanceType<typeof DatabaseSync>;
  readonly #busyTimeoutMillis: number;
  readonly #out = new ByteWriter();
  /**
   * The last statement. The driver's iterator does not protect it from garbage collection, and crashes if it is
   * collected.
   */
  #prepared: Prepared | undefined;

  constructor({ database, options }: Address) {
    const file = !database || database === ':memory:' ? ':memory:' : resolveLocalPath(database);
    this.#database = new DatabaseSync(file, { enableForeignKeyConstraints: options.isOn('foreign_keys') });
    this.#busyTimeoutMillis = options.number('busy_timeout', 30_000);
  }

  /** SQLite's own wait for a lock would block the very step that holds it, so the waiting is done here. */
  async run(statement: Statement, sink?: RowSink): Promise<Completion> {
    for (let waited = 0; ; waited += RETRY_MILLIS) {
      const wasInTransaction = this.#isInTransaction;
      try {
        return await this.#attempt(statement, sink);
      } catch (error) {
        // This happens after a trigger's RAISE(ROLLBACK), or a constraint's ON CONFLICT ROLLBACK.
        if (wasInTransaction && !this.#isInTransaction)
          throw new DatabaseError(`${messageOf(error)}. The transaction is undone.`, 'fatal');
        const isFatal = FATAL_CODES.includes(((error as { errcode?: number }).errcode ?? 0) & 255);
        if (!/database is locked/.test(messageOf(error)))
          throw new DatabaseError(messageOf(error), isFatal ? 'fatal' : 'statement');
        const advice = 'Where two steps write to one SQLite file, make the transformation use unique connections.';
        if (waited >= this.#busyTimeoutMillis) throw new DatabaseError(`The database is locked. ${advice}`, 'fatal');
        await sleep(RETRY_MILLIS);
      }
    }
  }

  prepare({ sql }: Statement): Promise<SqlColumn[] | undefined> {
    try {
      const columns = this.#database.prepare(sql).columns();
      // The type of an expression shows only in its values.
      const isTyped = columns.every(({ type }) => type);
      return Promise.resolve(isTyped ? columns.map(({ name, type }) => columnOf(name, type ?? '', [])) : undefined);
    } catch (error) {
      return Promise.reject(new DatabaseError(messageOf(error)));
    }
  }

  async #attempt({ sql, parameters = [], limit = 0 }: Statement, sink?: RowSink): Promise<Completion> {
    if (sql !== this.#prepared?.sql || !parameters.length) this.#prepared = this.#prepare(sql);
    const { statement, mayNeverEnd } = this.#prepared;
    if (mayNeverEnd) await pause(true);
    const values = parameters.map(valueOf);
    const columns = statement.columns();
    statement.setReadBigInts(true);
    if (!columns.length) {
      const { changes, lastInsertRowid } = statement.run(...values);
      return { count: Number(changes), key: String(lastInsertRowid) };
    }
    statement.setReturnArrays(true);
    const rows: SqliteValue[][] = [];
    let count = 0;
    const flush = (): void => {
      const sample = (index: number): SqliteValue[] => rows.map((row) => row[index]);
      if (count === rows.length)
        sink?.columns(columns.map(({ name, type }, i) => columnOf(name, type ?? '', sample(i))));
      for (const cell of rows.splice(0).flat()) writeCell(typeof cell === 'object' ? cell : String(cell), this.#out);
      const chunk = this.#out.take();
      if (chunk.length) sink?.rows(chunk);
    };
    for (const row of statement.iterate(...values)) {
      rows.push(row as SqliteValue[]);
      if (++count === limit) break;
      if (rows.length < ROWS_PER_CHUNK) continue;
      flush();
      await pause(mayNeverEnd);
    }
    flush();
    return { count };
  }

  #prepare(sql: string): Prepared {
    const statement = this.#database.prepare(sql);
    const query = withoutLeadingComments(sql, standardSyntax);
    const plan = READS_TABLES.test(query) ? this.#database.prepare(`EXPLAIN QUERY PLAN ${query}`).all() : [];
    return { sql, statement, mayNeverEnd: mayNeverEnd(plan as PlanStep[]) };
  }

  get #isInTransaction(): boolean {
    return this.#database.isOpen && this.#database.isTransaction;
  }

  literal(text: string): string {
    return quotedText(text);
  }

  cancel(): Promise<void> {
    return this.close();
  }

  close(): Promise<void> {
    // The file is really closed only when its statements are collected, and would keep its locks until then.
    if (this.#isInTransaction) this.#database.exec(transactionSql.rollback);
    this.#database.close();
    return Promise.resolve();
  }
}
