import { ByteWriter } from './byte-writer.js';
import { charsetNamed } from './charset.js';
import { dateWriter } from './date-format.js';
import { dateMask, type DateMask } from './date-mask.js';
import { defaultMask, type Field } from './field.js';
import { numberWriter } from './number-format.js';
import { numberMask, type NumberMask } from './number-mask.js';
import { fitted, trim } from './text.js';
import { isDateType, isNumericType, type Timestamp, type Value } from './value.js';

/** Writes a value that is not null as UTF-8 text. */
export type ValueWriter = (value: NonNullable<Value>, out: ByteWriter) => void;

export function dateMaskOf(field: Field, type = field.type): DateMask {
  const { mask, locale, zone, lenientDate: lenient } = field;
  return dateMask(mask || defaultMask(type), { locale, zone, lenient, fractional: type === 'Timestamp' });
}

export function numberMaskOf(field: Field): NumberMask {
  const { decimal, grouping, currency } = field;
  const mask = numberMask(field.mask || impliedPattern(field), { decimal, grouping, currency });
  const keepsDecimals = field.type === 'Number' && field.mask !== '' && field.mask !== (field.sourceMask ?? field.mask);
  return keepsDecimals ? { ...mask, maxDecimals: 50 } : mask;
}

/** The pattern for a field without a mask. With a length, it is a sign or a blank, and then zero-padded digits. */
function impliedPattern({ type, length, precision }: Field): string {
  if (!isNumericType(type)) return '#,##0.###';
  if (length < 1) return defaultMask(type);
  let zeros = '0'.repeat(length);
  if (type !== 'Integer' && precision < 0) zeros += '.00';
  else if (type !== 'Integer' && precision === length + 1) return `.${zeros}0;-${zeros}0`;
  else if (type !== 'Integer')
    zeros = precision > length ? `${zeros}0` : `${zeros.slice(precision)}.${zeros.slice(0, precision)}`;
  return ` ${zeros};-${zeros}`;
}

/** Compiles a field's mask. It neither trims nor pads. */
export function valueWriter(field: Field): ValueWriter {
  const { type } = field;
  if (isDateType(type)) {
    const write = dateWriter(dateMaskOf(field));
    return write as (value: NonNullable<Value> | Timestamp, out: ByteWriter) => void;
  }
  if (isNumericType(type)) {
    const { long, double, decimal } = numberWriter(numberMaskOf(field));
    if (type === 'Integer') return long as ValueWriter;
    return (type === 'Number' ? double : decimal) as ValueWriter;
  }
  if (type === 'Binary') return (value, out) => out.append(value as Uint8Array);
  if (type !== 'Boolean') return (value, out) => out.text(value as string);
  const isSpeltOut = field.length >= 3;
  const yes = isSpeltOut ? 'true' : 'Y';
  const no = isSpeltOut ? 'false' : 'N';
  return (value, out) => out.text(value ? yes : no);
}

const scratch = new ByteWriter(256);

/** Kettle's getString: a value's text by the field's mask, trimmed and padded as the field says. */
export function formatter(field: Field): (value: Value) => string | null {
  const format = unpaddedFormatter(field);
  if (field.padded && field.length > 0) return (value) => fitted(value === null ? '' : format(value), field.length);
  return (value) => (value === null ? null : format(value));
}

function unpaddedFormatter(field: Field): (value: NonNullable<Value>) => string {
  if (field.type === 'String') return (value) => trim(value as string, field.trim);
  if (field.type === 'Binary') {
    const charset = charsetNamed(field.encoding);
    return (value) => charset.decode(value as Uint8Array);
  }
  // The mask is compiled on first use, because one left over from another type is an error only once a value needs it.
  let write: ValueWriter | undefined;
  return (value) => {
    (write ??= valueWriter(field))(value, scratch);
    return scratch.takeText();
  };
}
