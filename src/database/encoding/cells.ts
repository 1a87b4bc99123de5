import type { ByteWriter } from '../../values/byte-writer.js';
import { Decimal } from '../../values/decimal.js';
import { field, type Field } from '../../values/field.js';
import { parseAddress } from '../../values/internet-address.js';
import { parseLong } from '../../values/long.js';
import { quickParser } from '../../values/parse.js';
import { utf8Text } from '../../values/short-text.js';
import { epochMillis } from '../../values/timestamp.js';
import { CALLS_BEFORE_UNSHARING, unrolled } from '../../values/unroll.js';
import { ValueError, type Row, type Value } from '../../values/value.js';
import { zoneNamed } from '../../values/zone.js';
import type { SqlColumn } from './columns.js';
import { parseTime, quickTime } from './time-text.js';

/**
 * How rows are laid out in bytes.
 * - `messages` is PostgreSQL's protocol: a header of 7 bytes for each row, and a length of 4 bytes before each cell.
 * - `packed` is what `writeCell` writes, for drivers that do not give bytes.
 * - `packets` is MySQL's protocol, which is `packed` with a header of 4 bytes for each row.
 */
export type Framing = 'messages' | 'packed' | 'packets';

export const ROW_HEADER_BYTES: Record<Framing, number> = { messages: 7, packed: 0, packets: 4 };

/** All that decoding a result needs, as plain data. */
export interface RowFormat {
  framing: Framing;
  columns: readonly SqlColumn[];
  fields: readonly Field[];
}

// In the packed framing, a cell starts with its length, or with one of these bytes.
const NULL_CELL = 251;
const TWO_BYTE_LENGTH = 252;
const EIGHT_BYTE_LENGTH = 254;

export function writeCell(cell: string | Uint8Array | null, out: ByteWriter): void {
  if (cell === null) return out.byte(NULL_CELL);
  const length = Buffer.byteLength(cell);
  out.byte(length < NULL_CELL ? length : EIGHT_BYTE_LENGTH);
  if (length >= NULL_CELL) out.length = out.reserve(8).writeBigUInt64LE(BigInt(length), out.length);
  if (typeof cell === 'string') out.text(cell);
  else out.append(cell);
}

type CellReader = (bytes: Buffer, start: number, end: number) => Value;

/** Decodes the row at `at`, and gives its end. */
type RowDecoder = (bytes: Buffer, at: number, put: (row: Row) => void) => number;

/** The length of a packed cell, where that follows a marker. */
const longLength = (bytes: Buffer, at: number, width: number): number => bytes.readUIntLE(at, Math.min(width, 6));

/** The code that moves `at` past a cell's length, and sets `length`. That is -1 for a null. */
function lengthCode(framing: Framing, readLong: string): string {
  if (framing === 'messages')
    return 'length = (bytes[at] << 24) | (bytes[at + 1] << 16) | (bytes[at + 2] << 8) | bytes[at + 3]; at += 4;';
  return `length = bytes[at++];
    if (length === ${NULL_CELL}) length = -1;
    else if (length > ${NULL_CELL}) {
      const width = length === ${EIGHT_BYTE_LENGTH} ? 8 : 2 + length - ${TWO_BYTE_LENGTH};
      length = ${readLong}(bytes, at, width);
      at += width;
    }`;
}

/** Makes a function that calls `put` for each row of a chunk. A String field that is `unneeded` is left null. */
export function rowDecoder(
  { framing, columns, fields }: RowFormat,
  unneeded: readonly boolean[] = [],
): (chunk: Buffer, put: (row: Row) => void) => void {
  // Short ASCII strings are cut from one text of the whole chunk, which costs far less than decoding each.
  let latin1: string | undefined;
  const readText: CellReader = (bytes, start, end) => {
    let bits = end - start > 12 ? 128 : 0;
    for (let at = start; at < end && bits < 128; at++) bits |= bytes[at];
    return bits < 128 ? (latin1 ??= bytes.toString('latin1')).slice(start, end) : utf8Text(bytes, start, end);
  };
  const readers = columns.map((column, i): CellReader => {
    if (fields[i].type !== 'String') return cellReader(column, fields[i]);
    return unneeded[i] ? () => null : readText;
  });
  const source = ([readLong, ...names]: string[]): string => {
    const readLength = lengthCode(framing, readLong);
    const cells = names.map(
      (read, i) => `${readLength} const v${i} = length < 0 ? null : ${read}(bytes, at, (at += length));`,
    );
    return `(bytes, at, put) => {
      let length;
      at += ${ROW_HEADER_BYTES[framing]};
      ${cells.join('\n')}
      put([${readers.map((_, i) => `v${i}`).join()}]);
      return at;
    }`;
  };
  const parts = [longLength, ...readers];
  let decodeRow = unrolled<RowDecoder>(parts, source, true);
  let calls = 0;

  return (bytes, put) => {
    latin1 = undefined;
    for (let at = 0; at < bytes.length;) {
      if (++calls === CALLS_BEFORE_UNSHARING) decodeRow = unrolled(parts, source);
      at = decodeRow(bytes, at, put);
    }
  };
}

function cellReader(column: SqlColumn, { type, name }: Field): CellReader {
  const parse = textParser(column, type);
  const readSlowly: CellReader = (bytes, start, end) => {
    const text = bytes.toString('utf8', start, end);
    const value = parse(text);
    if (value !== undefined) return value;
    const advice = text.startsWith('0000-') ? ' The option zeroDateTimeBehavior=convertToNull reads it as null.' : '';
    throw new ValueError(`Column "${name}": "${text.slice(0, 200)}" is not a valid ${type}.${advice}`, name);
  };
  if (type === 'Binary' && !column.textFormat) return (bytes, start, end) => Buffer.from(bytes.subarray(start, end));
  if (column.textFormat === 'bits') return (bytes, start, end) => bytes.subarray(start, end).some((byte) => byte & 1);
  if (type === 'Date' || type === 'Timestamp') {
    const zone = zoneNamed();
    const read: CellReader = (bytes, start, end) => quickTime(bytes, start, end, zone) ?? readSlowly(bytes, start, end);
    const inMillis = (time: Value): Value => (typeof time === 'bigint' ? epochMillis(time) : time);
    return type === 'Date' ? (bytes, start, end) => inMillis(read(bytes, start, end)) : read;
  }
  const quick = quickParser(field(name, type, { mask: '0.#', decimal: '.', grouping: ',' }));
  return quick ? (bytes, start, end) => quick(bytes, start, end) ?? readSlowly(bytes, start, end) : readSlowly;
}

/** Reads bytes as PostgreSQL writes them with `bytea_output = escape`. */
const escapedBytes = (text: string): Buffer =>
  Buffer.from(
    text.replace(/\\(\d{3}|\\)/g, (_, code: string) => (code === '\\' ? code : String.fromCharCode(parseInt(code, 8)))),
    'latin1',
  );

function textParser({ textFormat, zeroDate }: SqlColumn, type: Field['type']): (text: string) => Value | undefined {
  switch (type) {
    case 'Integer':
      return (text) => parseLong(text) ?? Decimal.parse(text)?.toLong();
    case 'Number':
      if (textFormat === 'money') return (text) => Number(text.replace(/^\(/, '-').replace(/[^-\d.]/g, ''));
      return (text) => (Number.isNaN(Number(text)) && text !== 'NaN' ? undefined : Number(text));
    case 'BigNumber':
      return (text) => Decimal.parse(text);
    case 'Boolean':
      return (text) => /^(t|true|y|yes|-?0*[1-9]\d*)$/i.test(text);
    case 'Binary':
      return (text) =>
        textFormat === 'hex' || text.startsWith('\\x') ? Buffer.from(text.slice(2), 'hex') : escapedBytes(text);
    case 'Internet Address':
      return parseAddress;
    default: {
      const zone = zoneNamed();
      return (cell) => {
        const text = textFormat === 'year' ? `${cell}-${Number(cell) ? '01-01' : '00-00'}` : cell;
        const isZero = zeroDate && text.startsWith('0000-00-00');
        if (isZero && zeroDate === 'null') return null;
        return parseTime(isZero ? '0001-01-01' : text, zone);
      };
    }
  }
}
