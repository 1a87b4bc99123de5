import type { Parameter, ParameterType } from '../encoding/parameters.js';
import type { OdbcServer } from './server.js';
import { Form, NULL_DATA, Sql } from './types.js';

/** Where one parameter is in a row of a block, and how it is bound. Its length comes first, in 8 bytes. */
export interface Slot {
  form: Form;
  code: Sql;
  size: number;
  scale: number;
  offset: number;
  /** The room for its value. */
  bytes: number;
  isOutput: boolean;
}

/** The parameters of some rows, laid out as ODBC binds them by row. */
export interface ParameterBlock {
  slots: Slot[];
  rowBytes: number;
  rows: number;
  data: ArrayBuffer;
}

export const LENGTH_BYTES = 8;
/** The most characters or bytes that drivers take as VARCHAR or VARBINARY. */
const MAX_SHORT = 4000;
/** From this length, a call into Node costs less than a loop. */
const LONG_TEXT = 100;
const MIN_PRECISION = 18;
const DATE_LENGTH = 10;
const SECONDS_LENGTH = 19;

type Rows = readonly (readonly Parameter[])[];

/** Sizes are rounded up, so that the next rows can mostly be sent without binding again. */
const rounded = (size: number): number => Math.max(32, 2 ** Math.ceil(Math.log2(size + 1)));

/** The digits before and after a point. */
type Digits = Record<'whole' | 'scale', number>;

function mostDigits(rows: Rows, index: number, { whole, scale }: Digits): Digits {
  for (const row of rows) {
    const [before, after = ''] = (row[index].text ?? '').replace(/^-?0*/, '').split('.');
    whole = Math.max(whole, before.length);
    scale = Math.max(scale, after.length);
  }
  return { whole, scale };
}

function bindingOf(type: ParameterType, length: number, digits: () => Digits): Omit<Slot, 'offset' | 'isOutput'> {
  const room = rounded(length);
  const ascii = { form: Form.Narrow, scale: 0, bytes: room };
  switch (type) {
    case 'integer':
      return { ...ascii, code: Sql.BigInt, size: 19 };
    case 'double':
      return { form: Form.Double, code: Sql.Double, size: 15, scale: 0, bytes: 8 };
    case 'boolean':
      return { form: Form.Bit, code: Sql.Bit, size: 1, scale: 0, bytes: 8 };
    case 'decimal': {
      const { whole, scale } = digits();
      return { ...ascii, code: Sql.Decimal, size: Math.max(MIN_PRECISION, whole + scale), scale };
    }
    case 'time':
      if (length === DATE_LENGTH) return { ...ascii, code: Sql.Date, size: DATE_LENGTH };
      return { ...ascii, code: Sql.Timestamp, size: Math.max(length, SECONDS_LENGTH), scale: digits().scale };
    case 'binary': {
      const code = room / 2 > MAX_SHORT ? Sql.LongVarBinary : Sql.VarBinary;
      return { form: Form.Bytes, code, size: room / 2, scale: 0, bytes: room / 2 };
    }
    default: {
      const size = length > MAX_SHORT ? room : Math.min(room, MAX_SHORT);
      return {
        form: Form.Wide,
        code: size > MAX_SHORT ? Sql.WLongVarChar : Sql.WVarChar,
        size,
        scale: 0,
        bytes: 2 * room,
      };
    }
  }
}

/** The digits of the numbers and times that a call gives back, whose values are not known beforehand. */
const outputDigits: Partial<Record<ParameterType, Digits>> = {
  decimal: { whole: 21, scale: 10 },
  time: { whole: 0, scale: 6 },
};
const outputLengths: Partial<Record<ParameterType, number>> = { text: MAX_SHORT, binary: 4094, decimal: 38, time: 26 };

function slotsOf(rows: Rows, outputs: readonly number[], { sendsTimesAsText, reading }: Partial<OdbcServer>): Slot[] {
  let offset = 0;
  return rows[0].map(({ type }, index) => {
    const isOutput = outputs.includes(index);
    let length = (isOutput && outputLengths[type]) || 0;
    for (const row of rows) length = Math.max(length, row[index].text?.length ?? 0);
    const digits = (): Digits => mostDigits(rows, index, (isOutput && outputDigits[type]) || { whole: 0, scale: 0 });
    const slot = { ...bindingOf(type, length, digits), offset, isOutput };
    if (type === 'time' && sendsTimesAsText) Object.assign(slot, { code: Sql.VarChar, size: slot.bytes, scale: 0 });
    if (isOutput && slot.form === Form.Wide && reading?.isUtf8)
      Object.assign(slot, { form: Form.Narrow, code: Sql.VarChar, bytes: 2 * slot.bytes });
    offset += LENGTH_BYTES + slot.bytes;
    return slot;
  });
}

/** Writes a value, and gives its length in bytes. */
function writeValue(text: string, form: Form, at: number, bytes: Buffer, words: Uint16Array): number {
  const { length } = text;
  switch (form) {
    case Form.Narrow:
      return bytes.write(text, at);
    case Form.Wide:
      if (length > LONG_TEXT) return bytes.write(text, at, 'utf16le');
      for (let i = 0, start = at / 2; i < length; i++) words[start + i] = text.charCodeAt(i);
      return 2 * length;
    case Form.Double:
      return bytes.writeDoubleLE(Number(text), at) - at;
    case Form.Bit:
      return bytes.writeUInt8(Number(text), at) - at;
    default:
      return bytes.write(text, at, 'hex');
  }
}

/** The parameters at the same index of each row must have the same type. */
export function blockOf(rows: Rows, server: Partial<OdbcServer>, outputs: readonly number[] = []): ParameterBlock {
  const slots = slotsOf(rows, outputs, server);
  const rowBytes = slots.reduce((sum, { bytes }) => sum + LENGTH_BYTES + bytes, 0);
  const data = new ArrayBuffer(rowBytes * rows.length);
  const bytes = Buffer.from(data);
  const words = new Uint16Array(data);
  const lengths = new Int32Array(data);
  rows.forEach((row, place) => {
    for (let i = 0; i < slots.length; i++) {
      const at = place * rowBytes + slots[i].offset;
      const { text } = row[i];
      if (text === null) lengths.fill(NULL_DATA, at / 4, at / 4 + 2);
      else lengths[at / 4] = writeValue(text, slots[i].form, at + LENGTH_BYTES, bytes, words);
    }
  });
  return { slots, rowBytes, rows: rows.length, data };
}
