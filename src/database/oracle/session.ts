import oracledb, { type Connection, type DBError, type ResultSet } from 'oracledb';
import { messageOf } from '../../values/errors.js';
import { ByteWriter } from '../../values/byte-writer.js';
import type { Address } from '../connection/address.js';
import { writeCell } from '../encoding/cells.js';
import { connectionLost, DatabaseError } from '../errors.js';
import type { FlowControl, Session } from '../session.js';
import { quotedText } from '../sql/script-format.js';
import { placeholderFiller } from '../sql/sql-text.js';
import type { Completion, RowSink, Statement } from '../statement.js';
import { connectStringOf } from './options.js';
import { syntax, transactionSql } from './syntax.js';
import { bindOf, cellOf, columnOf, fetchTypeOf, placeholderOf, type Cell } from './types.js';

const ROWS_PER_CHUNK = 1000;
const DEADLOCK = 60;
/** A killed session, lock time-outs, a cancelled call, shutdowns, a full tablespace and a transaction rolled back. */
const FATAL_CODES = [28, 54, 1013, 1089, 1092, 1653, 1654, 2091, 30_006];

export class OracleSession implements Session {
  readonly framing = 'packed';
  readonly flow: FlowControl = {
    pause: () => (this.#held ??= new Promise((resolve) => (this.#release = resolve))),
    resume: () => {
      this.#held = undefined;
      this.#release?.();
    },
  };
  readonly #fill = placeholderFiller(syntax);
  #held: Promise<void> | undefined;
  #release: (() => void) | undefined;
  #inTransaction = false;
  #isCancelled = false;

  private constructor(
    private readonly connection: Connection,
    private readonly isStrict: boolean,
  ) {}

  static async open(address: Address): Promise<Session> {
    const { user, password, options } = address;
    const connection = await oracledb.getConnection({ user, password, connectString: connectStringOf(address) });
    return new OracleSession(connection, options.get('strictNumber38') === 'Y');
  }

  run(statement: Statement, sink?: RowSink): Promise<Completion> {
    return this.#execute(statement, sink).catch((error: unknown) => {
      if (error instanceof DatabaseError) throw error;
      if (!this.connection.isHealthy()) throw connectionLost(messageOf(error));
      const { errorNum = 0 } = error as DBError;
      if (errorNum === DEADLOCK) throw new DatabaseError(messageOf(error), 'deadlock');
      throw new DatabaseError(messageOf(error), FATAL_CODES.includes(errorNum) ? 'fatal' : 'statement');
    });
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

  async #execute({ sql, parameters = [], limit = 0, keyColumn }: Statement, sink?: RowSink): Promise<Completion> {
    const { begin, commit, rollback } = transactionSql;
    if (sql === begin || sql === commit || sql === rollback) this.#inTransaction = sql === begin;
    const binds = parameters.map(bindOf);
    let text = binds.length ? this.#fill(sql, binds.length, (i) => placeholderOf(parameters[i].type, i + 1)) : sql;
    if (keyColumn)
      text += ` RETURNING ${keyColumn} INTO :${binds.push({ dir: oracledb.BIND_OUT, type: oracledb.DB_TYPE_VARCHAR })}`;
    const {
      resultSet,
      rowsAffected = 0,
      outBinds,
    } = await this.connection.execute<Cell[]>(text, binds, {
      autoCommit: !this.#inTransaction,
      resultSet: true,
      outFormat: oracledb.OUT_FORMAT_ARRAY,
      fetchArraySize: Math.min(limit || ROWS_PER_CHUNK, ROWS_PER_CHUNK),
      fetchTypeHandler: fetchTypeOf,
    });
    if (!resultSet) return { count: rowsAffected, key: (outBinds as string[][] | undefined)?.[0]?.[0] };
    try {
      return { count: await this.#read(resultSet, limit || Infinity, sink) };
    } finally {
      await resultSet.close();
    }
  }

  async #read(resultSet: ResultSet<Cell[]>, limit: number, sink?: RowSink): Promise<number> {
    const columns = sink ? resultSet.metaData.map((each) => columnOf(each, this.isStrict)) : [];
    const out = new ByteWriter();
    sink?.columns(columns);
    let count = 0;
    while (count < limit) {
      await this.#held;
      if (this.#isCancelled) throw connectionLost('it was cancelled');
      const rows = await resultSet.getRows(Math.min(ROWS_PER_CHUNK, limit - count));
      if (!rows.length) break;
      count += rows.length;
      for (const row of rows) for (let i = 0; i < columns.length; i++) writeCell(cellOf(row[i], columns[i]), out);
      sink?.rows(out.take());
    }
    return count;
  }
}
