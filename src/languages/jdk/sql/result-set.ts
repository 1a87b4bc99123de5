import type { SqlColumn } from '../../../database/encoding/columns.js';
import { sameName } from '../../../values/names.js';
import type { Row } from '../../../values/value.js';
import { running } from '../../host/context.js';
import type { SqlResult } from '../../host/database-services.js';
import { unpackRows } from '../../../io/spill/packed-rows.js';
import { raise } from '../objects.js';
import { constants, defineClass } from '../types.js';
import { callDatabase } from './connection.js';
import { typeCodeOf } from './types.js';
import { Cell, cellGetters, type CellSource } from './values.js';

class ResultSetMetaData {
  constructor(readonly result: SqlResult) {}

  column(number: number): SqlColumn {
    const { columns } = this.result;
    return columns[number - 1] ?? raise('SQLException', `There is no column ${number} among ${columns.length}.`);
  }

  numberOf(label: string): number {
    const index = this.result.columns.findIndex(({ name }) => sameName(name, label));
    return index < 0 ? raise('SQLException', `The result has no column "${label}".`) : index + 1;
  }
}

/** A result that is read forwards, a page of rows at a time. */
export class ResultSet implements CellSource {
  readonly meta: ResultSetMetaData;
  wasNull = false;
  isClosed = false;
  rowNumber = 0;
  #page: Row[];
  #place = -1;
  #cursor: number | undefined;

  constructor(result: SqlResult) {
    this.meta = new ResultSetMetaData(result);
    this.#page = unpackRows(result.rows);
    this.#cursor = result.cursor;
  }

  next(): boolean {
    if (this.isClosed) raise('SQLException', 'The result set is closed.');
    this.#place++;
    while (this.#place >= this.#page.length && this.#cursor !== undefined) {
      const { rows, cursor } = callDatabase((services) => services.ask('nextPage', this.#cursor as number));
      this.#page = unpackRows(rows);
      this.#place = 0;
      this.#cursor = cursor;
    }
    const hasRow = this.#place < this.#page.length;
    this.rowNumber = hasRow ? this.rowNumber + 1 : 0;
    return hasRow;
  }

  cell(which: number | string): Cell {
    const { meta } = this;
    const { types } = meta.result;
    const number = typeof which === 'string' ? meta.numberOf(which) : which;
    const { type } = meta.column(number);
    const row = this.#page[this.#place] ?? raise('SQLException', 'The result set is not on a row. Call next first.');
    return new Cell(row[number - 1], types[number - 1], row[types.length + number - 1] as string | null, type);
  }

  close(): void {
    if (this.#cursor !== undefined) running.context.run.tell('closeCursor', this.#cursor);
    this.#cursor = undefined;
    this.#page = [];
    this.isClosed = true;
  }
}

declare module '../signatures.js' {
  interface Held {
    ResultSet: ResultSet;
    ResultSetMetaData: ResultSetMetaData;
  }
}

defineClass(
  'ResultSet',
  'java.sql.ResultSet',
  { heldBy: ResultSet },
  {
    'boolean next()': (self) => self.next(),
    'int getRow()': (self) => self.rowNumber,
    'int findColumn(String)': ({ meta }, label) => meta.numberOf(label),
    'ResultSetMetaData getMetaData()': ({ meta }) => meta,
    'void setFetchSize|setFetchDirection(int)': () => undefined,
    'boolean isClosed()': (self) => self.isClosed,
    'void close()': (self) => self.close(),
    ...cellGetters('int', 'String'),
    ...constants('int', {
      FETCH_FORWARD: 1000,
      TYPE_FORWARD_ONLY: 1003,
      TYPE_SCROLL_INSENSITIVE: 1004,
      CONCUR_READ_ONLY: 1007,
    }),
  },
);

defineClass(
  'ResultSetMetaData',
  'java.sql.ResultSetMetaData',
  { heldBy: ResultSetMetaData },
  {
    'int getColumnCount()': ({ result }) => result.columns.length,
    'String getColumnLabel|getColumnName(int)': (self, number) => self.column(number).name,
    'int getColumnType(int)': (self, number) => typeCodeOf(self.column(number).type),
    'int getPrecision(int)': (self, number) => Math.max(0, self.column(number).size),
    'int getScale(int)': (self, number) => Math.max(0, self.column(number).scale),
  },
);
