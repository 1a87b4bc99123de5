import { HandleType, Return, type Handle } from '../api.js';
import { Shared, type CatalogFunction, type Guard, type Reply, type Requests } from '../messages.js';
import type { RowsOutcome, ServerInfo } from '../messages.js';
import type { ParameterBlock } from '../parameters.js';
import type { ReadingRules } from '../types.js';
import { Driver, failureOf, wideText } from './driver.js';
import { outputRow, ResultReader } from './results.js';
import { DriverStatement } from './statement.js';

const ODBC_VERSION = 200;
const AUTO_COMMIT = 102;
const LOGIN_TIMEOUT = 103;
const DBMS_NAME = 17;
const COMMIT_BEHAVIOR = 23;
const ROLLBACK_BEHAVIOR = 24;
const QUOTE_CHARACTER = 29;
const TRANSACTION_CAPABLE = 46;
const NULL_TERMINATED = -3;
const MAX_PREPARED = 16;

/** The thread's side of a connection. */
export class Connection implements Requests {
  readonly #driver = new Driver();
  readonly #environment = this.#driver.allocate(HandleType.Environment, null);
  readonly #handle: Handle;
  /** By their SQL, the last used at the end. No handle is freed while connected, so a cancellation may use any. */
  readonly #statements = new Map<string, DriverStatement>();
  readonly #reader = new ResultReader(this.#driver, (chunk) => this.#sendRows(chunk));
  #hasTransactions = false;
  #keepsPrepared = false;

  constructor(
    private readonly shared: BigInt64Array,
    private readonly send: (reply: Reply) => void,
  ) {
    this.#driver.api.SQLSetEnvAttr(this.#environment, ODBC_VERSION, 3, 0);
    this.#handle = this.#driver.allocate(HandleType.Connection, this.#environment);
  }

  connect(text: string, timeoutSeconds: number): ServerInfo {
    const { api } = this.#driver;
    api.SQLSetConnectAttrW(this.#handle, LOGIN_TIMEOUT, timeoutSeconds, 0);
    this.#check(api.SQLDriverConnectW(this.#handle, null, text, NULL_TERMINATED, null, 0, null, 0));
    const number = (kind: number): number => this.#info(kind).readUInt32LE();
    this.#hasTransactions = number(TRANSACTION_CAPABLE) > 0;
    this.#keepsPrepared = number(COMMIT_BEHAVIOR) > 0 && number(ROLLBACK_BEHAVIOR) > 0;
    return { name: wideText(this.#info(DBMS_NAME)), quote: wideText(this.#info(QUOTE_CHARACTER)).trim() };
  }

  setReading(rules: ReadingRules): void {
    this.#reader.rules = rules;
  }

  /** Rolls back what is open. It also frees the environment, so nothing can follow it. */
  disconnect(): void {
    const { api } = this.#driver;
    for (const { handle } of this.#statements.values()) api.SQLFreeHandle(HandleType.Statement, handle);
    api.SQLEndTran(HandleType.Connection, this.#handle, 1);
    api.SQLDisconnect(this.#handle);
    api.SQLFreeHandle(HandleType.Connection, this.#handle);
    api.SQLFreeHandle(HandleType.Environment, this.#environment);
    for (const statement of this.#statements.values()) statement.free();
    this.#reader.free();
  }

  cancel(statement: Handle): void {
    this.#driver.api.SQLCancel(statement);
  }

  begin(): void {
    if (this.#hasTransactions) this.#check(this.#driver.api.SQLSetConnectAttrW(this.#handle, AUTO_COMMIT, 0, 0));
  }

  end(commits: boolean): void {
    if (!this.#hasTransactions) return;
    const { api } = this.#driver;
    this.#check(api.SQLEndTran(HandleType.Connection, this.#handle, commits ? 0 : 1));
    this.#check(api.SQLSetConnectAttrW(this.#handle, AUTO_COMMIT, 1, 0));
    if (!this.#keepsPrepared) for (const statement of this.#statements.values()) statement.forget();
  }

  run(sql: string, block: ParameterBlock | undefined, limit: number): number {
    if (!block) return this.#using('', (statement) => this.#finish(statement, statement.executeDirectly(sql), limit));
    return this.#using(sql, (statement) => {
      statement.useArray(1, block.rowBytes);
      statement.prepare(sql, block);
      const outputs = block.slots.filter(({ isOutput }) => isOutput);
      const count = this.#finish(statement, statement.execute(block, 0, 1), outputs.length ? 0 : limit);
      if (!outputs.length) return count;
      this.send({ columns: outputs.map((slot) => ({ ...slot, name: '', typeName: '', isUnsigned: false })) });
      this.#sendRows(outputRow(outputs, statement.memory.bytes));
      return 1;
    });
  }

  runRows(sql: string, block: ParameterBlock, asArray: boolean, guard?: Guard): RowsOutcome {
    const outcome: RowsOutcome = { counts: [] };
    const { rows, rowBytes } = block;
    const control = (text: string | undefined): unknown => text && this.run(text, undefined, 0);
    try {
      this.#using(sql, (statement) => {
        if (asArray && statement.useArray(rows, rowBytes)) return this.#runArray(statement, sql, block, outcome);
        statement.useArray(1, rowBytes);
        for (let row = 0; row < rows; row++) {
          control(guard?.savepoint);
          this.#activate(statement).prepare(sql, block);
          outcome.counts.push(this.#finish(statement, statement.execute(block, row, 1), 0));
          control(guard?.release);
        }
      });
    } catch (error) {
      outcome.failure = failureOf(error);
      try {
        control(guard?.rollback);
        control(guard?.release);
      } catch {
        // This is the state of a transaction that is lost.
        outcome.failure.state = '40000';
      }
    }
    return outcome;
  }

  list(name: CatalogFunction, names: (string | null)[], wanted: number[]): number {
    return this.#using('', (statement) => {
      const reader = this.#reader;
      const args = names.flatMap((each) => [each, each === null ? 0 : NULL_TERMINATED]);
      statement.check(this.#driver.api[name](statement.handle, ...args));
      const columns = reader.describe(statement);
      this.send({ columns: wanted.map((index) => columns[index]) });
      return reader.read(statement, columns, Infinity, wanted);
    });
  }

  #runArray(statement: DriverStatement, sql: string, block: ParameterBlock, outcome: RowsOutcome): void {
    const { rows } = block;
    statement.prepare(sql, block);
    let done = rows;
    try {
      const result = statement.execute(block, 0, rows);
      // A driver that goes on after a failing row reports it only as a warning.
      if (result === Return.WithInfo) {
        const error = this.#driver.errorOf(statement.handle);
        if (statement.failedRows().length || failureOf(error).state) throw error;
      }
      this.#finish(statement, result, 0);
    } catch (error) {
      // A driver that sends rows together marks them all.
      const [first, second] = statement.failedRows();
      outcome.isRowUnknown = first === undefined || second === first + 1;
      done = first ?? 0;
      throw error;
    } finally {
      outcome.counts = new Array<number>(done).fill(1);
    }
  }

  /** Reads the first result that has rows, up to `limit`, and goes through the others. It gives the first count. */
  #finish(statement: DriverStatement, result: Return, limit: number): number {
    const reader = this.#reader;
    let count = result === Return.NoData ? 0 : statement.rowCount();
    let isWanted = limit > 0;
    do {
      const columns = isWanted ? reader.describe(statement) : [];
      if (!columns.length) continue;
      this.send({ columns });
      count = reader.read(statement, columns, limit);
      isWanted = false;
    } while (statement.nextResult());
    return count;
  }

  /** Does work with the statement of some SQL. The key '' is for those that are not prepared. */
  #using<T>(sql: string, work: (statement: DriverStatement) => T): T {
    const statements = this.#statements;
    const oldest = statements.size < MAX_PREPARED ? undefined : [...statements.keys()].find(Boolean);
    const key = statements.has(sql) || !sql || !oldest ? sql : oldest;
    const statement =
      statements.get(key) ??
      new DriverStatement(this.#driver, this.#driver.allocate(HandleType.Statement, this.#handle));
    statements.delete(key);
    statements.set(sql, statement);
    try {
      return work(this.#activate(statement));
    } catch (error) {
      statement.forget();
      throw error;
    } finally {
      statement.closeCursor();
    }
  }

  #activate(statement: DriverStatement): DriverStatement {
    Atomics.store(this.shared, Shared.Statement, statement.handle);
    this.#stopIfCancelled();
    return statement;
  }

  #sendRows(chunk: Buffer): void {
    while (Atomics.load(this.shared, Shared.Credit) <= 0n) Atomics.wait(this.shared, Shared.Credit, 0n);
    this.#stopIfCancelled();
    Atomics.sub(this.shared, Shared.Credit, 1n);
    this.send({ chunk });
  }

  #stopIfCancelled(): void {
    if (Atomics.load(this.shared, Shared.IsCancelled)) throw new Error('The statement was cancelled.');
  }

  #info(kind: number): Buffer {
    const value = Buffer.alloc(512);
    this.#driver.api.SQLGetInfoW(this.#handle, kind, value, value.length, new Int16Array(1));
    return value;
  }

  #check(result: Return): void {
    this.#driver.check(result, this.#handle, HandleType.Connection);
  }
}
