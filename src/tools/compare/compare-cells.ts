import { parseTime } from '../../database/encoding/time-text.js';
import { dateFormatter } from '../../values/date-format.js';
import { dateMask } from '../../values/date-mask.js';
import { Decimal } from '../../values/decimal.js';
import { zoneNamed } from '../../values/zone.js';

/** A value as its table or file has it. Bytes are written as `\x` and hexadecimal digits. */
export type Cell = string | null;

/** A column of one side of a comparison. */
export interface ComparedColumn {
  name: string;
  /** A column of a file has no type. */
  kind: 'file' | 'text' | 'number' | 'boolean' | 'time' | 'bytes';
  /** Whether an integer in the column is a time in epoch milliseconds, as in SQLite. */
  takesMillis?: boolean;
  /** Whether the column holds any value that is not a time with an offset. */
  lacksOffsets?: boolean;
}

const OFFSET = /(?<=^\d{4}-\d\d-\d\d[ T][\d:.]+)(Z|[+-]\d\d(:?\d\d){0,2})$/;

export const hasOffset = (cell: string): boolean => OFFSET.test(cell) || cell.endsWith('infinity');

export const bytesCell = (bytes: Buffer): string => `\\x${bytes.toString('hex')}`;

/** `1.50` equals `1.5`. `007` differs from `7`, because it may be a code. */
const plainNumber = (cell: string): string => (/^-?\d+\.\d*0$/.test(cell) ? cell.replace(/\.?0+$/, '') : cell);

/** A fraction of a second loses its trailing zeros, and midnight equals its date. */
function plainTime(cell: string): string {
  if (!/^(\d{4}-\d\d-\d\d[ T]|-?)\d+:\d\d:\d\d(\.\d*)?$/.test(cell)) return cell;
  return cell
    .replace('T', ' ')
    .replace(/(\.\d*?)0+$/, '$1')
    .replace(/\.$/, '')
    .replace(/ 00:00:00$/, '');
}

function booleanDigit(cell: string): string {
  if (/^(y|yes|t|true)$/i.test(cell)) return '1';
  return /^(n|no|f|false)$/i.test(cell) ? '0' : cell;
}

function timeForm(own: ComparedColumn, other: ComparedColumn): (cell: string) => string {
  const zone = zoneNamed();
  if (!own.lacksOffsets && !other.lacksOffsets) return (cell) => String(parseTime(cell, zone) ?? cell);
  // If the other column has no offsets, only the local time is compared.
  const dropsOffset = !own.lacksOffsets;
  const format = dateFormatter(dateMask('yyyy-MM-dd HH:mm:ss.SSS'));
  const readsMillis = own.takesMillis && !other.takesMillis;
  return (cell) => {
    if (readsMillis && /^-?\d{1,15}$/.test(cell)) return plainTime(format(Number(cell)));
    return plainTime(dropsOffset ? cell.replace(OFFSET, '') : cell);
  };
}

function textForm(own: ComparedColumn, other: ComparedColumn): (cell: string) => string {
  const has = (kind: ComparedColumn['kind']): boolean => own.kind === kind || other.kind === kind;
  if (has('bytes')) {
    const isHex = (cell: string): boolean =>
      own.kind === 'bytes' || (own.kind === 'file' && /^\\x([\da-f]{2})*$/.test(cell));
    return (cell) => (isHex(cell) ? cell : bytesCell(Buffer.from(cell)));
  }
  if (has('time')) return timeForm(own, other);
  if (has('boolean')) return own.kind === other.kind ? plainNumber : (cell) => plainNumber(booleanDigit(cell));
  if (has('number'))
    return (cell) => plainNumber(/\d[eE]/.test(cell) ? (Decimal.parse(cell)?.toString() ?? cell) : cell);
  if (has('text')) return (cell) => cell;
  return (cell) => (cell.endsWith('0') ? plainTime(plainNumber(cell)) : cell);
}

/**
 * Returns a function that normalizes a column's cells for comparison with another column. Only different spellings of
 * the same value become equal. A file cannot tell an empty text from null, so against a file those are equal too.
 */
export function comparableForm(own: ComparedColumn, other: ComparedColumn): (cell: Cell | undefined) => Cell {
  const form = textForm(own, other);
  const emptyValue = own.kind === 'bytes' ? '\\x' : '';
  const empty = other.kind === 'file' ? emptyValue : null;
  return (cell = null) => (cell === null || cell === empty ? null : form(cell));
}
