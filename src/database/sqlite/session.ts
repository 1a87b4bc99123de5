import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { DatabaseSync } from '@photostructure/sqlite';
import { resolvePath } from '../../files/paths.js';
import { messageOf } from '../../model/errors.js';
import { ByteWriter } from '../../values/byte-writer.js';
import type { Address } from '../address.js';
import { writeCell } from '../cells.js';
import { DatabaseError, type Completion, type RowSink, type Session, type Statement } from '../dialect.js';
import { columnOf, valueOf, type SqliteValue } from './types.js';

const ROWS_PER_PIECE = 1000;
const RETRY_MILLIS = 10;

export class SqliteSession implements Session {
  readonly #database: InstanceType<typeof DatabaseSync>;
  readonly #patienceMillis: number;
  readonly #out = new ByteWriter();
  /** The last statement. The driver's iterator does not keep it from being collected, and crashes if it is. */
  #prepared: { sql: string; statement: ReturnType<InstanceType<typeof DatabaseSync>['prepare']> } | undefined;

  constructor({ database, options }: Address) {
    const file = !database || database === ':memory:' ? ':memory:' : resolvePath(database);
    this.#database = new DatabaseSync(file, { enableForeignKeyConstraints: options.isOn('foreign_keys') });
    this.#patienceMillis = options.number('busy_timeout', 30_000);
  }

  /** SQLite's own wait for a lock would block the very step that holds it, so the waiting is done here. */
  async run(statement: Statement, sink?: RowSink): Promise<Completion> {
    for (let waited = 0; ; waited += RETRY_MILLIS) {
      try {
        return await this.#attempt(statement, sink);
      } catch (error) {
        if (!/database is locked/.test(messageOf(error))) throw new DatabaseError(messageOf(error));
        const advice = 'Where two steps write to one SQLite file, make the transformation use unique connections.';
        if (waited >= this.#patienceMillis) throw new DatabaseError(`The database is locked. ${advice}`, 'fatal');
        await sleep(RETRY_MILLIS);
      }
    }
  }

  async #attempt({ sql, parameters = [], limit = 0 }: Statement, sink?: RowSink): Promise<Completion> {
    if (sql !== this.#prepared?.sql || !parameters.length)
      this.#prepared = { sql, statement: this.#database.prepare(sql) };
    const { statement } = this.#prepared;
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
    const handOn = (): void => {
      const sample = (index: number): SqliteValue[] => rows.map((row) => row[index]);
      if (count === rows.length)
        sink?.columns(columns.map(({ name, type }, i) => columnOf(name, type ?? '', sample(i))));
      for (const cell of rows.splice(0).flat()) writeCell(typeof cell === 'object' ? cell : String(cell), this.#out);
      const piece = this.#out.take();
      if (piece.length) sink?.rows(piece);
    };
    for (const row of statement.iterate(...values)) {
      rows.push(row as SqliteValue[]);
      if (++count === limit) break;
      if (rows.length < ROWS_PER_PIECE) continue;
      handOn();
      await nextTurn();
    }
    handOn();
    return { count };
  }

  literal(text: string): string {
    return `'${text.replaceAll("'", "''")}'`;
  }

  cancel(): Promise<void> {
    return this.close();
  }

  close(): Promise<void> {
    this.#database.close();
    return Promise.resolve();
  }
}
