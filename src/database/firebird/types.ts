import type { SqlColumn, SqlType } from '../encoding/columns.js';
import type { Parameter } from '../encoding/parameters.js';

export type Cell = string | number | boolean | Date | Buffer | null;

/** A column as the server describes it. */
export interface Described {
  type: Code;
  subType: number;
  scale: number;
  length: number;
  alias: string;
  relation?: string;
  field?: string;
}

export const enum Code {
  Varying = 448,
  Text = 452,
  Double = 480,
  Float = 482,
  Long = 496,
  Short = 500,
  Timestamp = 510,
  Blob = 520,
  Time = 560,
  Date = 570,
  Int64 = 580,
  Int128 = 32_752,
  TimestampWithZone = 32_754,
  TimeWithZone = 32_756,
  DecFloat16 = 32_760,
  DecFloat34 = 32_762,
  Boolean = 32_764,
}

const OCTETS = 1;
const TEXT_BLOB = 1;
/** A time has at most four digits after its seconds. */
const TIME_LENGTH = 24;

const types: Partial<Record<Code, SqlType>> = {
  [Code.Short]: 'smallint',
  [Code.Long]: 'integer',
  [Code.Int64]: 'bigint',
  [Code.Int128]: 'decimal',
  [Code.DecFloat16]: 'decimal',
  [Code.DecFloat34]: 'decimal',
  [Code.Double]: 'float',
  [Code.Float]: 'float',
  [Code.Boolean]: 'boolean',
  [Code.Date]: 'date',
  [Code.Time]: 'time',
  [Code.TimeWithZone]: 'time',
  [Code.Timestamp]: 'timestamp',
  [Code.TimestampWithZone]: 'timestamp',
};

/** The most digits of a NUMERIC or DECIMAL that is kept as each kind of integer. */
const digits: Partial<Record<Code, number>> = { [Code.Short]: 4, [Code.Long]: 9, [Code.Int64]: 18, [Code.Int128]: 38 };

export function columnOf(
  { alias: name, type: code, subType, scale, length }: Described,
  bytesPerCharacter: number,
): SqlColumn {
  const size = digits[code];
  if (size && (subType > 0 || scale < 0)) return { name, type: 'decimal', size, scale: Math.abs(scale) };
  if (code === Code.Blob) return { name, type: subType === TEXT_BLOB ? 'text' : 'binary', size: -1, scale: -1 };
  if (code !== Code.Varying && code !== Code.Text)
    return { name, type: types[code] ?? 'other', size: -1, scale: types[code] === 'timestamp' ? 4 : -1 };
  if (subType === OCTETS) return { name, type: 'binary', size: -1, scale: -1 };
  return { name, type: 'text', size: Math.ceil(length / bytesPerCharacter), scale: -1 };
}

const MONTHS = 'JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC';

/** The server writes a timestamp for this driver as 29-FEB-2024 0:30:00.1234. */
const timestampText = (text: string): string =>
  text.replace(
    /^ ?(\d+)-([A-Z]{3})-(\d+)(?: +(\d+))?/,
    (_, day: string, month: string, year: string, hour?: string) => {
      const date = [
        year.padStart(4, '0'),
        String(MONTHS.indexOf(month) / 3 + 1).padStart(2, '0'),
        day.padStart(2, '0'),
      ];
      return date.join('-') + (hour ? ` ${hour.padStart(2, '0')}` : '');
    },
  );

export function cellOf(value: Cell, { type }: Described): string | Buffer | null {
  if (value instanceof Date) return value.toISOString();
  if (typeof value === 'object') return value;
  return type === Code.Timestamp ? timestampText(String(value)) : String(value);
}

/** The driver would take a time's text through a Date in the zone of the process, so the server converts it. */
export const placeholderOf = ({ type }: Parameter): string =>
  type === 'time' ? `CAST(CAST(? AS VARCHAR(${TIME_LENGTH})) AS TIMESTAMP)` : '?';

export function valueOf({ type, text }: Parameter): string | number | boolean | Buffer | null {
  if (text === null) return null;
  if (type === 'time') return text.slice(0, TIME_LENGTH);
  if (type === 'boolean') return text === '1';
  // The driver sends a whole number as an integer, even if it is too large for one.
  if (type === 'double' && Math.abs(Number(text)) <= Number.MAX_SAFE_INTEGER) return Number(text);
  return type === 'binary' ? Buffer.from(text, 'hex') : text;
}
