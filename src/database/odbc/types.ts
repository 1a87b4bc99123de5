import type { SqlColumn, SqlType } from '../encoding/columns.js';

/** ODBC's codes for the types of columns and parameters. */
export const enum Sql {
  Char = 1,
  Numeric = 2,
  Decimal = 3,
  Integer = 4,
  SmallInt = 5,
  Float = 6,
  Real = 7,
  Double = 8,
  VarChar = 12,
  Date = 91,
  Time = 92,
  Timestamp = 93,
  LongVarChar = -1,
  Binary = -2,
  VarBinary = -3,
  LongVarBinary = -4,
  BigInt = -5,
  TinyInt = -6,
  Bit = -7,
  WChar = -8,
  WVarChar = -9,
  WLongVarChar = -10,
  Guid = -11,
  Db2Blob = -98,
  Db2Clob = -99,
  SqlServerTime = -154,
}

/** The forms in which values cross to and from the driver. `Wide` is UTF-16. */
export const enum Form {
  Narrow = 1,
  Double = 8,
  Bytes = -2,
  Bit = -7,
  Wide = -8,
}

/** On Windows, narrow text is in the system's code page, whatever the driver. */
export const NARROW_IS_UTF8 = process.platform !== 'win32';

/** The length that stands for a null. */
export const NULL_DATA = -1;

/** A column as the driver describes it. */
export interface DriverColumn {
  name: string;
  code: Sql;
  size: number;
  scale: number;
  isUnsigned: boolean;
  /** The server's own name for its type. */
  typeName: string;
}

const types: Partial<Record<Sql, SqlType>> = {
  [Sql.Char]: 'text',
  [Sql.VarChar]: 'text',
  [Sql.LongVarChar]: 'text',
  [Sql.WChar]: 'text',
  [Sql.WVarChar]: 'text',
  [Sql.WLongVarChar]: 'text',
  [Sql.Db2Clob]: 'text',
  [Sql.TinyInt]: 'tinyint',
  [Sql.SmallInt]: 'smallint',
  [Sql.Integer]: 'integer',
  [Sql.BigInt]: 'bigint',
  [Sql.Numeric]: 'decimal',
  [Sql.Decimal]: 'decimal',
  [Sql.Float]: 'float',
  [Sql.Real]: 'float',
  [Sql.Double]: 'float',
  [Sql.Bit]: 'boolean',
  [Sql.Date]: 'date',
  [Sql.Time]: 'time',
  [Sql.SqlServerTime]: 'time',
  [Sql.Timestamp]: 'timestamp',
  [Sql.Binary]: 'binary',
  [Sql.VarBinary]: 'binary',
  [Sql.LongVarBinary]: 'binary',
  [Sql.Db2Blob]: 'binary',
};

export function columnOf({ name, code, size, scale, isUnsigned }: DriverColumn): SqlColumn {
  const type = types[code] ?? 'other';
  if (type === 'bigint' && isUnsigned) return { name, type: 'unsigned bigint', size, scale };
  if (type === 'float') return { name, type, size: -1, scale: -1 };
  const isLong = code === Sql.LongVarChar || code === Sql.WLongVarChar;
  return { name, type, size: size > 0 && !isLong ? size : -1, scale: type === 'decimal' && size <= 0 ? -1 : scale };
}

/** Numbers and times are read as the driver's text of them, so that no digit is lost. */
export function formOf(code: Sql, isUtf8 = false): Form {
  const type = types[code] ?? 'text';
  if (type === 'text' && !isUtf8) return Form.Wide;
  if (code === Sql.Double || code === Sql.Float) return Form.Double;
  return type === 'binary' ? Form.Bytes : Form.Narrow;
}

/** What is known of how a driver gives its results. */
export interface ReadingRules {
  /** Whether its narrow text is UTF-8, which saves two conversions. */
  isUtf8?: boolean;
  /** Whether it can give a value in a block of rows again, in full. Some drivers say so, and give the wrong bytes. */
  usesBlocks?: boolean;
  /** Whether it writes a UUID in capitals and a boolean as a digit, where the server has small letters. */
  rewritesValues?: boolean;
}

/** An error as the driver reports it. */
export interface Failure {
  message: string;
  state: string;
  code: number;
}
