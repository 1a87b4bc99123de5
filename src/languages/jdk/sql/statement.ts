import type { Call } from '../../../database/sql/call.js';
import { UnsupportedError } from '../../../values/errors.js';
import { field } from '../../../values/field.js';
import type { ValueType } from '../../../values/value.js';
import type { Argument, SqlRequest } from '../../host/database-services.js';
import { toJava } from '../../kettle/values.js';
import { unpackRows } from '../../../io/spill/packed-rows.js';
import { raise, textOf } from '../objects.js';
import { callDatabase, type Connection } from './connection.js';
import { ResultSet } from './result-set.js';
import { argumentOf, Cell, type CellSource } from './values.js';

/** JDBC's way to call a procedure or function, where every argument is a parameter. */
const CALL = /^\s*\{\s*(\?\s*=\s*)?call\s+([^\s(}]+)\s*(?:\(([\s?,]*)\))?\s*\}\s*$/i;

/** Implements plain, prepared and callable statements. */
export class Statement implements CellSource {
  /** By parameter number, from 1. */
  readonly values = new Map<number, Argument>();
  readonly outputTypes = new Map<number, ValueType>();
  readonly batch: SqlRequest[] = [];
  limit = 0;
  wasNull = false;
  updateCount = -1;
  result: ResultSet | null = null;
  keys: ResultSet | null = null;
  readonly #outputs = new Map<number, Cell>();

  constructor(
    readonly connection: Connection,
    private readonly sql = '',
    private readonly wantsKeys = false,
  ) {}

  /** The prepared SQL with the parameters as they are now. */
  get prepared(): SqlRequest {
    const count = Math.max(0, ...this.values.keys(), ...this.outputTypes.keys());
    const values = Array.from({ length: count }, (_, i) => {
      const given = this.values.get(i + 1) ?? (this.outputTypes.has(i + 1) ? argumentOf(null) : undefined);
      return given ?? raise('SQLException', `No value is given for parameter ${i + 1}.`);
    });
    return { sql: this.sql, values, wantsKeys: this.wantsKeys };
  }

  /** Returns whether there is a result set. */
  execute(request = this.prepared): boolean {
    this.close();
    const call = this.#callIn(request.sql);
    const values = request.values?.slice(call?.hasResult ? 1 : 0) ?? [];
    const { session } = this.connection;
    if (call?.outputs.length) {
      const [row] = unpackRows(callDatabase((services) => services.ask('callProcedure', session, call, values)));
      for (const [i, { name, type }] of call.outputs.entries())
        this.#outputs.set(Number(name), new Cell(row[i], type, row[i] === null ? null : textOf(toJava(row[i], type))));
      return false;
    }

    const sql = request.sql.replace(/^\s*\{(\s*call\b.*)\}\s*$/is, '$1');
    const sent = { ...request, sql, values, call, limit: this.limit };
    const { count, result } = callDatabase((services) => services.ask('runStatement', session, sent));
    if (result) this[request.wantsKeys ? 'keys' : 'result'] = new ResultSet(result);
    this.updateCount = this.result ? -1 : count;
    return this.result !== null;
  }

  query(request?: SqlRequest): ResultSet {
    this.execute(request);
    return this.result ?? raise('SQLException', 'The statement gave no result set.');
  }

  update(request?: SqlRequest): number {
    if (this.execute(request)) raise('SQLException', 'The statement gave a result set, where none was expected.');
    return this.updateCount;
  }

  cell(number: number | string): Cell {
    return this.#outputs.get(Number(number)) ?? raise('SQLException', `Parameter ${number} is not an output.`);
  }

  close(): void {
    this.result?.close();
    this.keys?.close();
    this.result = null;
    this.keys = null;
    this.updateCount = -1;
  }

  #callIn(sql: string): Omit<Call, 'mode'> | undefined {
    const [isCall, result, name = '', marks = ''] = CALL.exec(sql) ?? [];
    if (!isCall && this.outputTypes.size)
      throw new UnsupportedError('A call with outputs that is not {call name(?, ...)}');
    if (!isCall) return undefined;
    const first = result ? 2 : 1;
    const directions = [...marks.matchAll(/\?/g)].map((_, i) => {
      if (!this.outputTypes.has(first + i)) return 'IN';
      return this.values.has(first + i) ? 'INOUT' : 'OUT';
    });
    const outputs = [...this.outputTypes]
      .sort(([a], [b]) => a - b)
      .map(([number, type]) => field(String(number), type));
    return { name, directions, hasResult: Boolean(result), outputs };
  }
}
