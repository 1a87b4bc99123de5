import { addressOf } from '../../database/connection/address.js';
import { withDatabase, type Database } from '../../database/database.js';
import type { Parameter } from '../../database/encoding/parameters.js';
import type { ConnectionDefinition } from '../../document/connection.js';
import type { LogTable } from '../../document/log-table.js';
import type { Long, Value } from '../../values/value.js';
import { columnsOf, type LogColumn, type LogRecord } from './columns.js';

/** A stopped run is still logged. */
const NEVER = new AbortController().signal;

/** A log table on an open connection. */
export class TableWriter {
  readonly name: string;
  readonly #columns: LogColumn[];

  private constructor(
    readonly database: Database,
    private readonly table: LogTable,
  ) {
    this.name = database.names.table(table.schema, table.table);
    this.#columns = columnsOf(table);
  }

  /** Does `work` in one transaction, on a connection of its own. */
  static use<T>(
    table: LogTable,
    connection: ConnectionDefinition,
    work: (writer: TableWriter) => Promise<T>,
    signal: AbortSignal = NEVER,
  ): Promise<T> {
    return withDatabase(connection, { signal }, async (database) => {
      await database.begin();
      const result = await work(new TableWriter(database, table));
      await database.commit();
      return result;
    });
  }

  /** The column of a field as SQL: by its own name, or by the usual one if the field is off. */
  column(id: string): string {
    return this.database.names.quote(this.#find(id)?.field.name ?? id);
  }

  /** The next batch id, if the table has them. The table stays locked, so that no other run takes the same. */
  async nextBatchId(): Promise<Long | undefined> {
    const { database } = this;
    const key = this.#key;
    if (!key) return undefined;
    const { options } = addressOf(database.connection);
    const sequence = options.get('SEQUENCE_FOR_BATCH_ID');
    const sql = options.get('AUTOINCREMENT_SQL_FOR_BATCH_ID');
    if (sequence && database.dialect.nextValueSql) return database.nextValue(this.table.schema, sequence);
    if (sql) return database.insertForKey({ sql });
    const lockSql = database.dialect.transactionSql.lockTable?.(this.name);
    if (lockSql) await database.execute(lockSql);
    const { layout, rows } = await database.query(
      `SELECT COALESCE(MAX(${this.column(key.id)}) + 1, 0) FROM ${this.name}`,
    );
    return layout.columns[0].readerAs('Integer')(rows[0]) ?? 0;
  }

  async insert(record: LogRecord): Promise<void> {
    const columns = this.#columns;
    const names = columns.map(({ id }) => this.column(id));
    const marks = columns.map(() => '?');
    const sql = `INSERT INTO ${this.name} (${names.join(', ')}) VALUES (${marks.join(', ')})`;
    await this.database.execute({ sql, parameters: columns.map((column) => this.#bind(column, record[column.id])) });
  }

  /** Changes the run's row. A table without batch ids gets another row. */
  async update(record: LogRecord): Promise<void> {
    const key = this.#key;
    if (!key) return this.insert(record);
    const others = this.#columns.filter((column) => column !== key);
    const sql = `UPDATE ${this.name} SET ${others.map(({ id }) => `${this.column(id)} = ?`).join(', ')} WHERE ${this.column(key.id)} = ?`;
    await this.database.execute({
      sql,
      parameters: [...others, key].map((column) => this.#bind(column, record[column.id])),
    });
  }

  /** Deletes the rows from before a time: only those of one job or transformation, if the table has names. */
  async deleteBefore(time: number, runName: string): Promise<void> {
    const date = this.#find('LOGDATE', 'LOG_DATE');
    if (!date) throw new Error('Its rows have a time-out, but no log date.');
    const name = this.#find('TRANSNAME', 'JOBNAME');
    const sql = `DELETE FROM ${this.name} WHERE ${this.column(date.id)} < ?${name ? ` AND ${this.column(name.id)} = ?` : ''}`;
    await this.database.execute({
      sql,
      parameters: [this.#bind(date, time), ...(name ? [this.#bind(name, runName)] : [])],
    });
  }

  get #key(): LogColumn | undefined {
    return this.#find('ID_BATCH', 'ID_JOB');
  }

  #find(...ids: string[]): LogColumn | undefined {
    return this.#columns.find(({ id }) => ids.includes(id));
  }

  #bind({ field }: LogColumn, value: Value | undefined): Parameter {
    return this.database.binding(field).bind(value ?? null);
  }
}
