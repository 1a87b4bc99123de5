// Values in the server's binary format, which it reads much faster than text. Only everyday values are written this
// way, and each is just what the server would have made of its text.
import type { ByteWriter } from '../../../values/byte-writer.js';
import { Decimal } from '../../../values/decimal.js';
import { javaDoubleText } from '../../../values/digits.js';
import { platform } from '../../../values/platform.js';
import { epochMillis, extraNanos, timestampOf } from '../../../values/timestamp.js';
import type { Timestamp, Value } from '../../../values/value.js';
import { DAY, SECOND, utc } from '../../../values/zone.js';
import type { Operand } from '../../batch/terms.js';
import { rounded } from '../../encoding/parameters.js';
import { timeText, type TimeStyle } from '../../encoding/time-text.js';
import { numericIn, writeNumeric } from './binary-numeric.js';
import { millionthsOf, numericText } from './copied-values.js';

/** How one kind of value is written for one type of column. */
interface CellCodec {
  /** Whether it can write a value that is not null. */
  fits: (value: NonNullable<Value>) => boolean;
  /** Writes the length and the bytes. */
  write: (value: never, out: ByteWriter) => void;
  /** Gives the text of a parameter that stores the same. */
  read: (cell: Buffer) => string;
}

export const NULL = Buffer.from([255, 255, 255, 255]);
const TWO_TO_32 = 2 ** 32;
const MAX_SCALE = 60;
/** The server counts from here. */
const START_OF_2000 = Date.UTC(2000, 0, 1);
/** Java's calendar is the Julian one before October 1582, and the server's is not. */
const EARLIEST = Date.UTC(1583, 0, 1);
const LATEST = Date.UTC(10_001, 0, 1);

/** Writes a cell's length, and gives the place of its bytes. */
function cellOf(length: number, out: ByteWriter): number {
  out.reserve(4 + length);
  out.view.setInt32(out.length, length);
  return (out.length += 4 + length) - length;
}

/** Writes `high` × 2^32 + `low`. */
function writeInt64(high: number, low: number, out: ByteWriter): void {
  const at = cellOf(8, out);
  out.view.setInt32(at, high + Math.floor(low / TWO_TO_32));
  out.view.setInt32(at + 4, low);
}

const isWithin = (value: Value, limit: number): boolean =>
  typeof value === 'number' && value >= -limit && value < limit;

const int2: CellCodec = {
  fits: (value) => isWithin(value, 2 ** 15),
  write(value: number, out) {
    const at = cellOf(2, out);
    out.view.setInt16(at, value);
  },
  read: (cell) => String(cell.readInt16BE()),
};

const int4: CellCodec = {
  fits: (value) => isWithin(value, 2 ** 31),
  write(value: number, out) {
    const at = cellOf(4, out);
    out.view.setInt32(at, value);
  },
  read: (cell) => String(cell.readInt32BE()),
};

const int8: CellCodec = {
  fits: (value) => typeof value === 'number' || typeof value === 'bigint',
  write(value: number | bigint, out) {
    if (typeof value === 'number') writeInt64(0, value, out);
    else writeInt64(Number(value >> 32n), Number(BigInt.asUintN(32, value)), out);
  },
  read: (cell) => String(cell.readBigInt64BE()),
};

const boolean: CellCodec = {
  fits: (value) => typeof value === 'boolean',
  write(value: boolean, out) {
    const at = cellOf(1, out);
    out.bytes[at] = Number(value);
  },
  read: (cell) => String(cell[0]),
};

const readNumeric = (cell: Buffer): string => numericIn(cell).toString();

const wholeNumeric: CellCodec = {
  fits: (value) => typeof value === 'number',
  write: (value: number, out) => writeNumeric(value, 0, out),
  read: readNumeric,
};

const numeric: CellCodec = {
  fits: (value) =>
    value instanceof Decimal && typeof value.units === 'number' && value.scale >= 0 && value.scale <= MAX_SCALE,
  write: ({ units, scale }: Decimal, out) => writeNumeric(units as number, scale, out),
  read: readNumeric,
};

const float8 = ({ field }: Operand): CellCodec => ({
  fits: (value) => typeof value === 'number',
  write(value: number, out) {
    const at = cellOf(8, out);
    out.view.setFloat64(at, rounded(value, field.precision));
  },
  read: (cell) => javaDoubleText(cell.readDoubleBE()),
});

function doubleAsNumeric({ field, facts }: Operand): CellCodec {
  const hasFixedScale = !!facts && facts.size >= 0;
  return {
    fits: (value) => isWithin(value, 1e14) && (value === 0 || Math.abs(value as number) > 1e-20),
    write(value: number, out) {
      const number = rounded(value, field.precision);
      const millionths = hasFixedScale ? millionthsOf(number) : undefined;
      if (millionths !== undefined) return writeNumeric(millionths, 6, out);
      const decimal = Decimal.parse(numericText(number)) as Decimal;
      const { units, scale } = decimal.scale < 0 ? decimal.withScale(0, 'UNNECESSARY') : decimal;
      writeNumeric(units as number, scale, out);
    },
    read: readNumeric,
  };
}

function text({ binding }: Operand): CellCodec {
  return {
    fits: () => true,
    write(value: NonNullable<Value>, out) {
      if (value === '' && platform.emptyIsNull) return out.append(NULL);
      const at = cellOf(0, out);
      binding.write(value, out);
      out.view.setInt32(at - 4, out.length - at);
    },
    read: (cell) => cell.toString(),
  };
}

/** The server would round a fraction of a microsecond. */
function isPlainTime(value: NonNullable<Value>): boolean {
  if (typeof value !== 'number' && (typeof value !== 'bigint' || extraNanos(value) % 1000)) return false;
  const instant = epochMillis(value);
  return instant >= EARLIEST && instant < LATEST;
}

const date = ({ zone }: TimeStyle): CellCodec => ({
  fits: isPlainTime,
  write(value: Timestamp, out) {
    const at = cellOf(4, out);
    out.view.setInt32(at, Math.floor((zone.toWall(epochMillis(value)) - START_OF_2000) / DAY));
  },
  read: (cell) => timeText(START_OF_2000 + cell.readInt32BE() * DAY, { zone: utc, hasClock: false, hasOffset: false }),
});

/** A column without a zone takes the clock's time and ignores the offset. */
const timestamp = ({ zone, hasClock }: TimeStyle, hasZone: boolean): CellCodec => ({
  fits: isPlainTime,
  write(value: Timestamp, out) {
    const instant = epochMillis(value);
    const offset = zone.offsetAt(instant);
    const wall = hasClock ? instant + offset : Math.floor((instant + offset) / DAY) * DAY;
    const millis = wall - (hasZone ? offset : 0) - START_OF_2000;
    // The count of microseconds may be too large for a double, so it is made in two parts.
    const high = Math.floor(millis / TWO_TO_32);
    writeInt64(SECOND * high, SECOND * (millis - high * TWO_TO_32) + (hasClock ? extraNanos(value) / 1000 : 0), out);
  },
  read(cell) {
    const micros = cell.readBigInt64BE();
    const extra = ((micros % 1000n) + 1000n) % 1000n;
    const time = timestampOf(START_OF_2000 + Number((micros - extra) / 1000n), 1000 * Number(extra));
    return timeText(time, { zone: utc, hasClock: true, hasOffset: hasZone });
  },
});

/** `typeName` is the server's name for the type that the value is to have. */
export function codecOf(operand: Operand, typeName = operand.facts?.typeName): CellCodec | undefined {
  const { type, timeStyle } = operand.binding;
  switch (`${type} as ${typeName}`) {
    case 'integer as smallint':
      return int2;
    case 'integer as integer':
      return int4;
    case 'integer as bigint':
      return int8;
    case 'integer as numeric':
      return wholeNumeric;
    case 'decimal as numeric':
      return numeric;
    case 'double as numeric':
      return doubleAsNumeric(operand);
    case 'double as double precision':
      return float8(operand);
    case 'boolean as boolean':
      return boolean;
    case 'text as text':
    case 'text as character varying':
    case 'text as bpchar':
      return text(operand);
    case 'time as date':
      return timeStyle && date(timeStyle);
    case 'time as timestamp without time zone':
      return timeStyle && timestamp(timeStyle, false);
    case 'time as timestamp with time zone':
      return timeStyle && timestamp(timeStyle, true);
    default:
      return undefined;
  }
}
