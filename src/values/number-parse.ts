import type { QuickParser } from './date-parse-quick.js';
import { Decimal } from './decimal.js';
import { POWERS_OF_TEN } from './digits.js';
import { MAX_LONG, MIN_LONG, parseLong, truncateToLong } from './long.js';
import { INFINITY, NOT_A_NUMBER, type NumberMask } from './number-mask.js';
import { digitValue } from './text.js';
import type { Long } from './value.js';

/** What DecimalFormat read at the start of a text. */
export interface ParsedNumber {
  /** The number as JavaScript would write it, with every digit. */
  literal: string;
  /** The number of characters that were read. */
  length: number;
}

export function parseNumber(text: string, mask: NumberMask): ParsedNumber | undefined {
  if (text.startsWith(NOT_A_NUMBER)) return { literal: 'NaN', length: 1 };
  const prefix = longerMatch(text, 0, mask.prefix, mask.negativePrefix, { positive: true, negative: true });
  if (!prefix.positive && !prefix.negative) return undefined;
  const start = (prefix.positive ? mask.prefix : mask.negativePrefix).length;
  const body = text[start] === INFINITY ? { literal: 'Infinity', length: start + 1 } : readDigits(text, start, mask);
  if (!body) return undefined;
  const { positive, negative } = longerMatch(text, body.length, mask.suffix, mask.negativeSuffix, prefix);
  if (positive === negative) return undefined;
  const suffix = positive ? mask.suffix : mask.negativeSuffix;
  return { literal: negative ? `-${body.literal}` : body.literal, length: body.length + suffix.length };
}

interface Signs {
  positive: boolean;
  negative: boolean;
}

/** Tells which of the `possible` signs has its affix at `at`. If both have, the longer affix wins. */
function longerMatch(text: string, at: number, positiveAffix: string, negativeAffix: string, possible: Signs): Signs {
  const positive = possible.positive && text.startsWith(positiveAffix, at);
  const negative = possible.negative && text.startsWith(negativeAffix, at);
  return {
    positive: positive && !(negative && negativeAffix.length > positiveAffix.length),
    negative: negative && !(positive && positiveAffix.length > negativeAffix.length),
  };
}

function readDigits(text: string, start: number, mask: NumberMask): ParsedNumber | undefined {
  let digits = '';
  let decimals = -1;
  let end = start;
  for (let at = start; at < text.length; at++) {
    const digit = digitValue(text.charCodeAt(at));
    if (digit >= 0) {
      digits += digit;
      if (decimals >= 0) decimals++;
      end = at + 1;
    } else if (text[at] === mask.decimal && decimals < 0) {
      decimals = 0;
      // A grouping separator counts only when a digit follows it.
      if (end === at) end++;
    } else if (text[at] !== mask.grouping || !mask.groupSize || decimals >= 0) break;
  }
  if (!digits) return undefined;
  const [exponentText = '', exponent = 0] = /^E(-?\d{1,9})/.exec(text.slice(end)) ?? [];
  const power = Number(exponent) - Math.max(decimals, 0) - mask.shift;
  return { literal: power ? `${digits}e${power}` : digits, length: end + exponentText.length };
}

/** A whole number that fits keeps every digit; anything else goes through a double, as in Java. */
export function longOfParsed({ literal }: ParsedNumber): Long {
  const plain = parseLong(literal);
  if (plain !== undefined) return plain;
  const exact = Decimal.parse(literal)?.stripZeros();
  const fits = exact && exact.scale <= 0 && exact.scale > -19 && exact.withScale(0, 'DOWN').units;
  return fits && fits >= MIN_LONG && fits <= MAX_LONG ? fits : truncateToLong(Number(literal));
}

/** Whether a mask gives digits, a minus and a point no other meaning than the usual one. */
export const hasPlainDigits = (mask: NumberMask): boolean =>
  !mask.prefix && !mask.suffix && !mask.negativeSuffix && mask.negativePrefix === '-' && /[.,]/.test(mask.decimal);

/** Reads texts of up to 15 digits, with a minus, grouping and a point at most, where the mask gives them no other meaning. */
export function quickNumberParser(
  type: 'Integer' | 'Number' | 'BigNumber',
  mask: NumberMask,
): QuickParser<number | Decimal> | undefined {
  if (!hasPlainDigits(mask)) return undefined;
  const point = type === 'Integer' ? -1 : mask.decimal.charCodeAt(0);
  const grouping =
    mask.groupSize && /^[ ',.]$/.test(mask.grouping) && mask.grouping !== mask.decimal
      ? mask.grouping.charCodeAt(0)
      : -1;
  const isDecimal = type === 'BigNumber';
  const isDouble = type === 'Number';
  return (bytes, start, end) => {
    const negative = bytes[start] === 45;
    const first = negative ? start + 1 : start;
    let units = 0;
    let pointAt = -1;
    let at = first;
    for (; at < end; at++) {
      const digit = bytes[at] - 48;
      if (digit >>> 0 <= 9) units = units * 10 + digit;
      else if (digit + 48 === point && pointAt < 0) pointAt = at;
      else if (digit + 48 !== grouping || pointAt >= 0 || at + 1 === end || (bytes[at + 1] - 48) >>> 0 > 9) break;
    }
    if (at < end) return undefined;
    if (at - first > 15 || at - first <= (pointAt < 0 ? 0 : 1)) return undefined;
    const scale = pointAt < 0 ? 0 : at - 1 - pointAt;
    if (isDouble) return (negative ? -units : units) / POWERS_OF_TEN[scale];
    const signed = negative ? 0 - units : units;
    return isDecimal ? new Decimal(signed, scale) : signed;
  };
}
