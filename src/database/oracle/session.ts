import oracledb, { type BindParameter, type Connection, type DBError, type ResultSet } from 'oracledb';
import { messageOf } from '../../values/errors.js';
import type { Address } from '../connection/address.js';
import { Pause } from '../connection/pause.js';
import { Chunker } from '../encoding/chunker.js';
import type { Parameter } from '../encoding/parameters.js';
import { connectionLost, DatabaseError } from '../errors.js';
import { isPlainWrite, ManyRows } from '../many-rows.js';
import type { Session } from '../session.js';
import { quotedText } from '../sql/script-format.js';
import { placeholderFiller } from '../sql/sql-text.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { connect } from './connect.js';
import { syntax, transactionSql } from './syntax.js';
import { bindTypeOf, cellOf, columnOf, fetchTypeOf, placeholderOf, valueOf, type Cell } from './types.js';

const ROWS_PER_CHUNK = 1000;
const DEADLOCK = 60;
/** A killed session, lock time-outs, a cancelled call, shutdowns, a full tablespace and a transaction rolled back. */
const FATAL_CODES = [28, 54, 1013, 1089, 1092, 1653, 1654, 2091, 30_006];
/** The most bytes of a VARCHAR2 or RAW in PL/SQL, and in SQL. A longer parameter becomes a LONG. */
const MAX_OUTPUT_BYTES = 32_767;
const MAX_SQL_BYTES = 4000;
const VERSION_12 = 1_200_000_000;

const bytesOf = (value: ReturnType<typeof valueOf>): number =>
  value === null || typeof value === 'bigint' ? 0 : Buffer.byteLength(value);

export class OracleSession implements Session {
  readonly framing = 'packed';
  readonly flow = new Pause();
  readonly pipeline = new ManyRows(this, transactionSql, {
    failsCleanly: false,
    accepts: isPlainWrite,
    maxRows: () => Infinity,
    send: (statements) => this.#translating(this.#executeMany(statements)),
  });
  readonly #fill = placeholderFiller(syntax);
  #inTransaction = false;
  #isCancelled = false;

  private constructor(
    private readonly connection: Connection,
    private readonly isStrict: boolean,
  ) {}

  static async open(address: Address): Promise<Session> {
    return new OracleSession(await connect(address), address.options.get('strictNumber38') === 'Y');
  }

  run(statement: Statement, sink?: RowSink): Promise<Completion> {
    return this.#translating(this.#execute(statement, sink));
  }

  literal(text: string): string {
    return quotedText(text);
  }

  async cancel(): Promise<void> {
    this.#isCancelled = true;
    this.flow.resume();
    await this.connection.break().catch(() => undefined);
    await this.close();
  }

  /** The driver rolls back an open transaction. A connection that is lost has nothing left to close. */
  close(): Promise<void> {
    return this.connection.close().catch(() => undefined);
  }

  #translating<T>(work: Promise<T>): Promise<T> {
    return work.catch((error: unknown) => {
      if (error instanceof DatabaseError) throw error;
      if (!this.connection.isHealthy()) throw connectionLost(messageOf(error));
      const { errorNum = 0 } = error as DBError;
      if (errorNum === DEADLOCK) throw new DatabaseError(messageOf(error), 'deadlock');
      throw new DatabaseError(messageOf(error), FATAL_CODES.includes(errorNum) ? 'fatal' : 'statement');
    });
  }

  #textOf(sql: string, parameters: readonly Parameter[]): string {
    return parameters.length
      ? this.#fill(sql, parameters.length, (i) => placeholderOf(parameters[i].type, i + 1))
      : sql;
  }

  /** The rows before one that fails stay written, so they are sent only within a transaction, which can undo them. */
  async #executeMany(statements: readonly Statement[]): Promise<number[] | undefined> {
    const [{ sql, parameters = [] }] = statements;
    const needsCounts = !/^insert\b(?![^]*\bselect\b)/i.test(sql);
    if (!this.#inTransaction || (needsCounts && !this.#hasRowCounts)) return undefined;
    const rows = statements.map((each) => each.parameters?.map(valueOf) ?? []);
    const bindDefs = parameters.map(({ type }, i) => ({
      type: bindTypeOf(type),
      maxSize: rows.reduce((most, row) => Math.max(most, bytesOf(row[i])), 1),
    }));
    if (bindDefs.some(({ maxSize }) => maxSize > MAX_SQL_BYTES)) return undefined;
    const options = { bindDefs, autoCommit: false, dmlRowCounts: needsCounts };
    const { dmlRowCounts } = await this.connection.executeMany(this.#textOf(sql, parameters), rows, options);
    return dmlRowCounts ?? rows.map(() => 1);
  }

  get #hasRowCounts(): boolean {
    return (
      this.connection.oracleServerVersion >= VERSION_12 && (oracledb.thin || oracledb.oracleClientVersion >= VERSION_12)
    );
  }

  async #execute(
    { sql, parameters = [], limit = 0, keyColumn, outputs = [] }: Statement,
    sink?: RowSink,
  ): Promise<Completion> {
    if (keyColumn) throw new DatabaseError('A generated key cannot be read from Oracle.', 'fatal');
    const { begin, commit, rollback } = transactionSql;
    if (sql === begin || sql === commit || sql === rollback) this.#inTransaction = sql === begin;
    const binds = parameters.map((parameter, i): BindParameter => {
      const type = bindTypeOf(parameter.type);
      return outputs.includes(i)
        ? { type, dir: oracledb.BIND_OUT, maxSize: MAX_OUTPUT_BYTES }
        : { type, val: valueOf(parameter) };
    });
    const {
      resultSet,
      rowsAffected = 0,
      outBinds,
    } = await this.connection.execute<Cell[]>(this.#textOf(sql, parameters), binds, {
      autoCommit: !this.#inTransaction,
      resultSet: true,
      outFormat: oracledb.OUT_FORMAT_ARRAY,
      fetchArraySize: Math.min(limit || ROWS_PER_CHUNK, ROWS_PER_CHUNK),
      fetchTypeHandler: fetchTypeOf,
    });
    if (outputs.length) return giveOutputs(outBinds as (string | Buffer | null)[], sink);
    if (!resultSet) return { count: rowsAffected };
    try {
      return { count: await this.#read(resultSet, limit, sink) };
    } finally {
      await resultSet.close();
    }
  }

  async #read(resultSet: ResultSet<Cell[]>, limit: number, sink?: RowSink): Promise<number> {
    const columns = sink ? resultSet.metaData.map((each) => columnOf(each, this.isStrict)) : [];
    const rows = new Chunker(sink, limit);
    sink?.columns(columns);
    while (!rows.isFull) {
      await this.flow.over();
      if (this.#isCancelled) throw connectionLost('it was cancelled');
      const fetched = await resultSet.getRows(Math.min(ROWS_PER_CHUNK, (limit || Infinity) - rows.count));
      if (!fetched.length) break;
      for (const row of fetched) rows.add(columns.map((column, i) => cellOf(row[i], column)));
    }
    rows.flush();
    return rows.count;
  }
}

function giveOutputs(values: (string | Buffer | null)[], sink: RowSink | undefined): Completion {
  sink?.columns(values.map((_, i) => ({ name: `output ${i + 1}`, type: 'other', size: -1, scale: -1 })));
  const row = new Chunker(sink);
  row.add(values);
  row.flush();
  return { count: 1 };
}
