import { NativeMemory, Return, type Handle } from '../api.js';
import { LENGTH_BYTES, type ParameterBlock } from '../parameters.js';
import type { Driver } from './driver.js';

const NULL_TERMINATED = -3;
const INPUT = 1;
const INPUT_OUTPUT = 2;
const CLOSE = 0;
const RESET_PARAMETERS = 3;
const PARAMETER_BIND_TYPE = 18;
const PARAMETER_STATUS = 20;
const PARAMETER_SET_SIZE = 22;
const STATUS_ERROR = 5;

/** A statement handle, with the SQL and the parameters that it was last given. */
export class DriverStatement {
  /** The values of the parameters. */
  readonly memory = new NativeMemory();
  readonly #statuses = new NativeMemory();
  #sql = '';
  #binding = '';
  #setSize = 1;

  constructor(
    private readonly driver: Driver,
    readonly handle: Handle,
  ) {}

  check(result: Return): Return {
    return this.driver.check(result, this.handle);
  }

  executeDirectly(sql: string): Return {
    return this.check(this.driver.api.SQLExecDirectW(this.handle, sql, NULL_TERMINATED));
  }

  /** Prepares SQL, and binds its parameters as the block lays them out. */
  prepare(sql: string, { slots, rowBytes }: ParameterBlock): void {
    const { api } = this.driver;
    const { handle, memory } = this;
    if (sql !== this.#sql) {
      this.forget();
      this.check(api.SQLPrepareW(handle, sql, NULL_TERMINATED));
      this.#sql = sql;
    }
    memory.reserve(rowBytes);
    const binding = `${memory.address} ${JSON.stringify(slots)}`;
    if (binding === this.#binding) return;
    slots.forEach(({ form, code, size, scale, offset, bytes, isOutput }, index) => {
      const length = memory.address + BigInt(offset);
      const value = length + BigInt(LENGTH_BYTES);
      const direction = isOutput ? INPUT_OUTPUT : INPUT;
      this.check(api.SQLBindParameter(handle, index + 1, direction, form, code, size, scale, value, bytes, length));
    });
    this.#binding = binding;
  }

  /** Runs the prepared SQL with these rows of a block. */
  execute({ data, rowBytes }: ParameterBlock, first: number, rows: number): Return {
    this.memory.bytes.set(new Uint8Array(data, first * rowBytes, rows * rowBytes));
    return this.check(this.driver.api.SQLExecute(this.handle));
  }

  /** Has each execution take this many rows. It gives false if the driver has no arrays of parameters. */
  useArray(rows: number, rowBytes: number): boolean {
    if (rows === 1 && this.#setSize === 1) return true;
    const set = (attribute: number, value: number | bigint): boolean =>
      this.driver.api.SQLSetStmtAttrW(this.handle, attribute, value, 0) === Return.Success;
    this.memory.reserve(rows * rowBytes);
    this.#statuses.reserve(2 * rows);
    this.#statuses.bytes.fill(0);
    this.#setSize = rows;
    const isSet = set(PARAMETER_STATUS, this.#statuses.address) && set(PARAMETER_BIND_TYPE, rowBytes);
    return isSet && set(PARAMETER_SET_SIZE, rows);
  }

  /** The rows of the last array that the driver marked as failed. */
  failedRows(): number[] {
    const rows = Array.from({ length: this.#setSize }, (_, row) => row);
    return rows.filter((row) => this.#statuses.bytes.readUInt16LE(2 * row) === STATUS_ERROR);
  }

  rowCount(): number {
    const count = new BigInt64Array(1);
    this.driver.api.SQLRowCount(this.handle, count);
    return Math.max(0, Number(count[0]));
  }

  /** Moves to the next result, and gives false after the last. An error of a later statement shows only here. */
  nextResult(): boolean {
    return this.check(this.driver.api.SQLMoreResults(this.handle)) !== Return.NoData;
  }

  closeCursor(): void {
    this.driver.api.SQLFreeStmt(this.handle, CLOSE);
  }

  /** Has the SQL prepared again when it is next used. */
  forget(): void {
    this.driver.api.SQLFreeStmt(this.handle, RESET_PARAMETERS);
    this.#sql = '';
    this.#binding = '';
  }

  free(): void {
    this.memory.free();
    this.#statuses.free();
  }
}
