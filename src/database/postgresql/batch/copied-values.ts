import { Decimal } from '../../../values/decimal.js';
import { digitsOfDouble, roundDigits } from '../../../values/digits.js';
import type { Operand } from '../../batch/terms.js';
import { isIntegerColumn } from '../../encoding/columns.js';
import type { Binding } from '../../encoding/parameters.js';

/** The digits that the server keeps of a double that becomes a numeric. */
const DOUBLE_DIGITS = 15;
const ALL_DIGITS = 100;

export function numericText(value: number): string {
  if (!value || !Number.isFinite(value)) return String(value);
  const printed = digitsOfDouble(value);
  // Only the exact value tells which way a final 5 is rounded.
  const isHalfway = printed.digits.slice(DOUBLE_DIGITS) === '5';
  const { digits, point } = roundDigits(isHalfway ? digitsOfDouble(value, ALL_DIGITS) : printed, DOUBLE_DIGITS);
  return `${value < 0 ? '-' : ''}0.${digits}E${point}`;
}

/** A double as a count of millionths, if that is certainly what the server's 15 digits of it come to. */
export function millionthsOf(value: number): number | undefined {
  const size = Math.abs(value);
  const millionths = Math.round(value * 1e6);
  return size < 1e9 && Math.abs(millionths / 1e6 - value) <= 3e-16 * size ? millionths : undefined;
}

function asNumeric({ text, write }: Binding, hasFixedScale: boolean): Binding['write'] {
  return (value, out) => {
    const number = value as number;
    const hasFewDigits = Math.abs(number) < 1e9 && Math.round(number * 1e6) / 1e6 === number;
    if (hasFixedScale && hasFewDigits) write(value, out);
    else out.text(numericText(Number(text(value))));
  };
}

/** A text that is no number, such as NaN, is left for the server to refuse. */
function asInteger({ type, text }: Binding): Binding['write'] {
  return (value, out) => {
    if (Number.isSafeInteger(value)) return out.text(String(value));
    const given = text(value);
    if (type === 'decimal') return out.text((value as Decimal).withScale(0, 'HALF_UP').toString());
    const number = Number(given);
    if (Number.isInteger(number)) return out.text(BigInt(number).toString());
    out.text(Decimal.parse(given)?.withScale(0, 'HALF_EVEN').toString() ?? given);
  };
}

function writerFor({ binding, facts }: Operand, isTyped: boolean): Binding['write'] | undefined {
  const { type, write } = binding;
  if (!facts || facts.isLocked) return undefined;
  if (type === 'boolean') return facts.typeName === 'boolean' ? write : undefined;
  if (!isTyped || type === facts.type) return write;
  if (type !== 'integer' && type !== 'decimal' && type !== 'double') return undefined;
  if (facts.typeName === 'double precision') return write;
  if (isIntegerColumn(facts) && facts.typeName !== 'oid') return type === 'integer' ? write : asInteger(binding);
  if (facts.type === 'decimal') return type === 'double' ? asNumeric(binding, facts.size >= 0) : write;
  return facts.type === 'text' && type === 'integer' ? write : undefined;
}

/**
 * COPY reads each text as its column's type, where a statement would convert the type of its parameter. This gives an
 * operand that writes the text of the converted value, or undefined if only the server can convert it.
 */
export function asCopied(operand: Operand, isTyped: boolean): Operand | undefined {
  const write = writerFor(operand, isTyped);
  return write && { ...operand, binding: { ...operand.binding, write } };
}
