import type { Options } from '../connection/address.js';
import type { SqlColumn } from '../encoding/columns.js';

/** A column as the server describes it. */
export interface ColumnDefinition {
  name: string;
  columnType: number;
  columnLength: number;
  characterSet: number;
  decimals: number;
  flags: number;
}

export const enum Code {
  OldDecimal = 0,
  Tiny = 1,
  Short = 2,
  Long = 3,
  Float = 4,
  Double = 5,
  Null = 6,
  Timestamp = 7,
  LongLong = 8,
  Medium = 9,
  Date = 10,
  Time = 11,
  DateTime = 12,
  Year = 13,
  Bit = 16,
  Json = 245,
  Decimal = 246,
  Enum = 247,
}

const UNSIGNED = 32;
const ENUM_OR_SET = 256 | 2048;
const BINARY_CHARSET = 63;
const FLOATING_POINT = 31;
const LONGEST_VARCHAR = 65_535;

function details(definition: ColumnDefinition, options: Options): Partial<SqlColumn> {
  const { columnLength: length, decimals, flags } = definition;
  const code: Code = definition.columnType;
  const isUnsigned = (flags & UNSIGNED) > 0;
  switch (code) {
    case Code.Tiny:
      return { type: length === 1 && options.isOn('tinyInt1isBit', true) ? 'boolean' : 'tinyint', scale: 0 };
    case Code.Short:
      return { type: 'smallint', scale: 0 };
    case Code.Long:
    case Code.Medium:
      return { type: 'integer', scale: 0 };
    case Code.LongLong:
      return { type: isUnsigned ? 'unsigned bigint' : 'bigint', scale: 0 };
    case Code.OldDecimal:
    case Code.Decimal: {
      // The length includes the sign and the point.
      const size = length - (isUnsigned ? 0 : 1) - (decimals > 0 ? 1 : 0);
      return { type: 'decimal', size, scale: decimals };
    }
    case Code.Float:
    case Code.Double:
      return decimals >= Math.min(length, FLOATING_POINT)
        ? { type: 'float' }
        : { type: 'float', size: length, scale: decimals };
    case Code.Timestamp:
    case Code.DateTime:
      return { type: 'timestamp', scale: Math.min(decimals, 6) };
    case Code.Date:
      return { type: 'date' };
    case Code.Time:
      return { type: 'time' };
    case Code.Year:
      return options.isOn('yearIsDateType', true)
        ? { type: 'date', textFormat: 'year' }
        : { type: 'smallint', scale: 0 };
    case Code.Bit:
      return length === 1 ? { type: 'boolean', textFormat: 'bits' } : { type: 'binary' };
    case Code.Null:
    case Code.Json:
      return { type: 'other' };
    default:
      if (definition.characterSet === BINARY_CHARSET) return { type: 'binary' };
      return {
        type: 'text',
        size: length / 4 < LONGEST_VARCHAR ? Math.ceil(length / 4) : -1,
        nativeType: flags & ENUM_OR_SET ? Code.Enum : code,
      };
  }
}

function zeroDateOf(options: Options): SqlColumn['zeroDate'] {
  const behavior = options.get('zeroDateTimeBehavior').toLowerCase();
  if (behavior.endsWith('null')) return 'null';
  return behavior === 'round' ? 'year one' : undefined;
}

export function columnOf(definition: ColumnDefinition, options: Options): SqlColumn {
  const zeroDate = zeroDateOf(options);
  const { name, columnType: nativeType } = definition;
  return { name, type: 'other', size: -1, scale: -1, zeroDate, nativeType, ...details(definition, options) };
}
