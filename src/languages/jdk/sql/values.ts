// JDBC's conversions between the values of a database and Java's classes.
import type { SqlType } from '../../../database/encoding/columns.js';
import { Decimal } from '../../../values/decimal.js';
import { field, type Field } from '../../../values/field.js';
import { DAY } from '../../../values/time-units.js';
import type { Long, Timestamp, Value, ValueType } from '../../../values/value.js';
import type { Argument } from '../../host/database-services.js';
import { fromJava, toJava, typeFor } from '../../kettle/values.js';
import { localZone } from '../../shared/masks.js';
import { packRows } from '../../../io/spill/packed-rows.js';
import { JavaTimestamp, parseSqlTime, SqlDate, SqlTime } from '../dates.js';
import { Box, raise } from '../objects.js';
import { bytesOf } from '../strings.js';

export const kettleArgument = (described: Field, value: Value): Argument => ({
  field: described,
  row: packRows([[value]]),
});

/** Unlike Kettle, JDBC keeps an empty text apart from null, and sends a Boolean as one. */
export function argumentOf(object: unknown): Argument {
  if (object === null) return { type: 'untyped', text: null };
  if (typeof object === 'string') return { type: 'text', text: object };
  if (typeof object === 'boolean') return { type: 'boolean', text: object ? '1' : '0' };
  if (object instanceof SqlTime) return { type: 'untyped', text: object.toString() };
  // A Date with a precision of 1 is sent without its time.
  const described = field('', typeFor(object), { precision: object instanceof SqlDate ? 1 : -1 });
  return kettleArgument(described, fromJava(described)(object));
}

/** A value of a result or of a call, with the conversions of JDBC's getters. */
export class Cell {
  constructor(
    readonly value: Value,
    readonly type: ValueType,
    readonly text: string | null,
    readonly sqlType?: SqlType,
  ) {}

  get object(): unknown {
    const { value, sqlType = '' } = this;
    if (value === null) return null;
    if (/^(tinyint|smallint|integer)$/.test(sqlType) && value === (Number(value) | 0)) return new Box('Integer', value);
    if (this.type !== 'Date') return toJava(value, this.type);
    return sqlType === 'time' ? new SqlTime(value as number) : new SqlDate(value as number);
  }

  get decimal(): Decimal | null {
    const { value, text } = this;
    if (value === null || value instanceof Decimal) return value;
    const digits = typeof value === 'boolean' ? String(Number(value)) : (text ?? '').trim();
    return Decimal.parse(digits) ?? this.#fail('number');
  }

  get double(): number {
    return this.type === 'Number' ? ((this.value as number | null) ?? 0) : (this.decimal?.toNumber() ?? 0);
  }

  get boolean(): boolean {
    return this.type === 'Boolean' ? this.value === true : /^(t|true|y|yes|on|-?0*[1-9].*)$/i.test(this.text ?? '');
  }

  get bytes(): Int8Array | null {
    if (this.value === null) return null;
    return this.type === 'Binary' ? (this.object as Int8Array) : bytesOf(this.text ?? '', 'UTF-8');
  }

  get timestamp(): JavaTimestamp | null {
    const { value, type, text } = this;
    if (value === null) return null;
    if (type === 'Date' || type === 'Timestamp') return new JavaTimestamp(value as Timestamp);
    return new JavaTimestamp(/^\d{4}-/.test(text ?? '') ? parseSqlTime(text ?? '') : this.#fail('date'));
  }

  get date(): SqlDate | null {
    const wall = this.#wall;
    return wall === null ? null : new SqlDate(localZone().toInstant(Math.floor(wall / DAY) * DAY));
  }

  get time(): SqlTime | null {
    const wall = this.#wall;
    return wall === null ? null : new SqlTime(localZone().toInstant(wall - Math.floor(wall / DAY) * DAY));
  }

  get #wall(): number | null {
    const { timestamp } = this;
    return timestamp && localZone().toWall(timestamp.time);
  }

  whole(bits: number): Long {
    const whole = this.type === 'Integer' ? ((this.value as Long | null) ?? 0) : (this.decimal?.toLong() ?? 0);
    return BigInt.asIntN(bits, BigInt(whole)) === BigInt(whole) ? whole : this.#fail(`number of ${bits} bits`);
  }

  #fail(kind: string): never {
    return raise('SQLException', `"${this.text}" is not a ${kind}.`);
  }
}

const getters: Record<string, (cell: Cell) => unknown> = {
  'Object getObject': (cell) => cell.object,
  'String getString|getNString': (cell) => cell.text,
  'boolean getBoolean': (cell) => cell.boolean,
  'short getShort': (cell) => cell.whole(16),
  'int getInt': (cell) => cell.whole(32),
  'long getLong': (cell) => cell.whole(64),
  'float getFloat': (cell) => Math.fround(cell.double),
  'double getDouble': (cell) => cell.double,
  'BigDecimal getBigDecimal': (cell) => cell.decimal,
  'byte[] getBytes': (cell) => cell.bytes,
  'SqlDate getDate': (cell) => cell.date,
  'SqlTime getTime': (cell) => cell.time,
  'Timestamp getTimestamp': (cell) => cell.timestamp,
};

/** Has cells that JDBC's getters read, and remembers whether the last one was null. */
export interface CellSource {
  wasNull: boolean;
  cell(which: number | string): Cell;
}

/** Declares `getString` and the like, once for each type of argument. */
export const cellGetters = (...argumentTypes: string[]): object => ({
  'boolean wasNull()': (self: CellSource) => self.wasNull,
  ...Object.fromEntries(
    Object.entries(getters).flatMap(([signature, read]) => {
      function get(self: CellSource, which: number | string): unknown {
        const cell = self.cell(which);
        self.wasNull = cell.value === null;
        return read(cell);
      }
      return argumentTypes.map((type) => [`${signature}(${type})`, get]);
    }),
  ),
});
