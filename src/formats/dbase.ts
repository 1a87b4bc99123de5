import { readChunks, type InputFile } from '../io/file-system/input-file.js';
import { recordChunks } from '../io/streams/chunks.js';
import type { Charset } from '../values/charset.js';
import { UnsupportedError } from '../values/errors.js';
import { field, type Field } from '../values/field.js';
import { parser } from '../values/parse.js';
import { trim } from '../values/text.js';
import { ValueError, type Row, type Value } from '../values/value.js';

const DESCRIPTOR_BYTES = 32;
const END_OF_HEADER = 0x0d;
const DELETED = 0x2a;

interface DbaseColumn {
  field: Field;
  read: (bytes: Buffer) => Value;
}

function columnOf(
  name: string,
  type: string,
  length: number,
  precision: number,
  charset: Charset,
): DbaseColumn | undefined {
  const ascii = (bytes: Buffer): string => bytes.toString('latin1').replace(/[\0 ]/g, '');
  switch (type) {
    case 'C':
      return {
        field: field(name, 'String', { length }),
        read: (bytes) => trim(charset.decodeMarked(bytes), 'right', (code) => code <= 32),
      };
    case 'M':
      return { field: field(name, 'String', { length }), read: () => null };
    case 'I':
      return { field: field(name, 'Number', { length, precision }), read: (bytes) => bytes.readInt32LE() };
    case 'N':
    case 'F':
      return {
        field: field(name, 'Number', { length, precision }),
        read(bytes) {
          const text = ascii(bytes);
          if (/^[?*.]*$/.test(text)) return null;
          if (Number.isNaN(Number(text))) throw new ValueError(`Field "${name}": "${text}" is not a number.`);
          return Number(text);
        },
      };
    case 'L':
      return { field: field(name, 'Boolean'), read: (bytes) => /[yt]/i.test(ascii(bytes)) };
    case 'D': {
      const parse = parser(field(name, 'Date', { mask: 'yyyyMMdd' }));
      return { field: field(name, 'Date'), read: (bytes) => parse(ascii(bytes).replace(/^0+$/, '')) };
    }
    case '0':
      // FoxPro's hidden column of null flags.
      return undefined;
    default:
      throw new UnsupportedError(`The type ${type} of the column "${name}"`);
  }
}

/**
 * Reads a dBase file's header. Returns its fields, and its rows that are not deleted. Invalid bytes in texts are
 * marked.
 */
export async function openDbase(
  file: InputFile,
  charset: Charset,
): Promise<{ fields: Field[]; rows: AsyncGenerator<Row[]> }> {
  const headerLength = (bytes: Buffer): number =>
    bytes.length > 12 && bytes.length >= bytes.readUInt16LE(8) ? bytes.readUInt16LE(8) : 0;
  const chunks = recordChunks(readChunks(file), headerLength);
  const header = ((await chunks.next()).value as Buffer | undefined) ?? Buffer.alloc(0);
  await chunks.return(undefined);
  if (headerLength(header) <= DESCRIPTOR_BYTES) throw new Error('It is not a dBase file.');

  const count = header.readUInt32LE(4);
  const recordBytes = header.readUInt16LE(10);
  const columns: (DbaseColumn & { start: number; end: number })[] = [];
  for (
    let at = DESCRIPTOR_BYTES, start = 1;
    header[at] !== END_OF_HEADER;
    start += header[at + 16], at += DESCRIPTOR_BYTES
  ) {
    const end = start + header[at + 16];
    if (!(end <= recordBytes)) throw new Error('It is not a dBase file.');
    const name = charset.decode(header.subarray(at, at + 11)).split('\0')[0];
    const column = columnOf(name, String.fromCharCode(header[at + 11]), header[at + 16], header[at + 17], charset);
    if (column) columns.push({ ...column, start, end });
  }

  async function* rows(): AsyncGenerator<Row[]> {
    let unread = Buffer.alloc(0);
    let skipped = headerLength(header);
    let left = count;
    for await (const chunk of readChunks(file)) {
      unread = Buffer.concat([unread, chunk]);
      const found: Row[] = [];
      let at = skipped;
      for (; left && at + recordBytes <= unread.length; at += recordBytes, left--)
        if (unread[at] !== DELETED)
          found.push(columns.map(({ read, start, end }) => read(unread.subarray(at + start, at + end))));
      skipped = Math.max(0, at - unread.length);
      unread = unread.subarray(at);
      yield found;
    }
    if (left) throw new Error(`It is cut short: ${left} of its ${count} records are missing.`);
  }
  return { fields: columns.map((column) => column.field), rows: rows() };
}
