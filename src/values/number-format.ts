import { fourDigits, type ByteWriter } from './byte-writer.js';
import { Decimal } from './decimal.js';
import { digitsOf, digitsOfDouble, POWERS_OF_TEN, roundDigits, type Digits } from './digits.js';
import { INFINITY, NOT_A_NUMBER, type NumberMask } from './number-mask.js';
import type { Long } from './value.js';

export function formatDouble(value: number, mask: NumberMask): string {
  if (Number.isNaN(value)) return NOT_A_NUMBER;
  const negative = value < 0 || Object.is(value, -0);
  const shown = value * POWERS_OF_TEN[mask.shift];
  if (!Number.isFinite(shown)) return withAffixes(INFINITY, negative, mask);
  const printed = digitsOfDouble(shown);
  // If the dropped digits look like exactly one half, the double's exact value decides the rounding.
  const looksLikeHalf = printed.digits.slice(Math.max(0, keptDigits(printed, mask))) === '5';
  return formatDigits(looksLikeHalf ? digitsOfDouble(shown, 100) : printed, negative, mask);
}

export function formatDecimal({ units, scale }: Decimal, mask: NumberMask): string {
  return formatDigits(digitsOf(String(units < 0 ? -units : units), scale - mask.shift), units < 0, mask);
}

const keptDigits = ({ point }: Digits, mask: NumberMask): number =>
  (mask.exponentDigits ? mask.maxWhole : point) + mask.maxDecimals;

const withAffixes = (text: string, negative: boolean, mask: NumberMask): string =>
  negative ? mask.negativePrefix + text + mask.negativeSuffix : mask.prefix + text + mask.suffix;

function formatDigits(number: Digits, negative: boolean, mask: NumberMask): string {
  const rounded = roundDigits(number, keptDigits(number, mask));
  return withAffixes(mask.exponentDigits ? scientific(rounded, mask) : positional(rounded, mask), negative, mask);
}

function positional({ digits, point }: Digits, mask: NumberMask): string {
  const wholeLength = Math.max(point, 0);
  let whole = digits.slice(0, wholeLength).padEnd(wholeLength, '0').padStart(mask.minWhole, '0');
  const fraction = ('0'.repeat(wholeLength - point) + digits.slice(wholeLength)).padEnd(mask.minDecimals, '0');
  for (let at = whole.length - mask.groupSize; mask.groupSize && at > 0; at -= mask.groupSize) {
    whole = whole.slice(0, at) + mask.grouping + whole.slice(at);
  }
  if (!whole && !fraction) whole = '0';
  return fraction || mask.alwaysShowsPoint ? whole + mask.decimal + fraction : whole;
}

function scientific({ digits, point }: Digits, mask: NumberMask): string {
  const { minWhole, maxWhole, minDecimals } = mask;
  const engineering = maxWhole > 1 && maxWhole > minWhole;
  let exponent = 0;
  let wholeLength = engineering ? 1 : minWhole;
  if (digits) {
    exponent = engineering ? Math.floor((point - 1) / maxWhole) * maxWhole : point - minWhole;
    wholeLength = point - exponent;
  }
  const shown = digits.padEnd(Math.max(minWhole + minDecimals, wholeLength), '0');
  const fraction = shown.slice(wholeLength);
  const mantissa = shown.slice(0, wholeLength) + (fraction || mask.alwaysShowsPoint ? mask.decimal + fraction : '');
  return `${mantissa}E${exponent < 0 ? '-' : ''}${String(Math.abs(exponent)).padStart(mask.exponentDigits, '0')}`;
}

/** The first 26 bits of a double. The products of such halves are exact. */
function highHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}

/** The whole number that is nearest to the exact product of two doubles, or the even one of two. */
function roundedProduct(a: number, b: number): number {
  const product = a * b;
  const below = Math.floor(product);
  if (product - below !== 0.5) return Math.round(product);
  // Dekker's method gives what the product lost when it was rounded to a double.
  const aHigh = highHalf(a);
  const bHigh = highHalf(b);
  const lost = aHigh * bHigh - product + aHigh * (b - bHigh) + (a - aHigh) * bHigh + (a - aHigh) * (b - bHigh);
  return lost > 0 || (lost === 0 && below % 2 === 1) ? below + 1 : below;
}

/** Writes numbers by a mask. Common values go straight to bytes, and the rest go through the functions above. */
export interface NumberWriter {
  long: (value: Long, out: ByteWriter) => void;
  decimal: (value: Decimal, out: ByteWriter) => void;
  double: (value: number, out: ByteWriter) => void;
}

export function numberWriter(mask: NumberMask): NumberWriter {
  const { maxDecimals } = mask;
  const isPlain = !mask.exponentDigits && !mask.shift && !mask.alwaysShowsPoint && mask.decimal < '\x80';
  const isBare = isPlain && !mask.prefix && !mask.suffix && !mask.groupSize && !mask.minDecimals;
  const width = Math.max(mask.minWhole, 1);
  const takesCents = isPlain && maxDecimals >= 2;
  const writeScaled = scaledWriter(mask);
  return {
    long(value, out) {
      if (!isPlain || typeof value !== 'number') out.text(formatDecimal(new Decimal(value, 0), mask));
      else if (isBare && value >= 0) out.digits(value, width);
      else writeScaled(value < 0, Math.abs(value), 0, out);
    },
    decimal(value, out) {
      const { units, scale } = isPlain && value.scale > maxDecimals ? value.withScale(maxDecimals, 'HALF_EVEN') : value;
      if (isPlain && typeof units === 'number' && scale >= 0 && scale < 16)
        writeScaled(value.units < 0, Math.abs(units), scale, out);
      else out.text(formatDecimal(value, mask));
    },
    double(value, out) {
      const size = Math.abs(value);
      const cents = Math.floor(size * 100 + 0.5);
      if (takesCents && value > 0 && cents < 2 ** 31 && cents / 100 === size)
        return writeScaled(false, cents | 0, 2, out);
      // Most values have two decimals at most. Otherwise try as many as a double can be trusted with.
      let scale = Math.min(maxDecimals, 2);
      if (scale < maxDecimals && Math.round(size * 100) / 100 !== size) {
        scale = Math.min(maxDecimals, 15);
        while (scale > 0 && size * POWERS_OF_TEN[scale] >= 1e15) scale--;
      }
      const scaled = size * POWERS_OF_TEN[scale];
      const units = roundedProduct(size, POWERS_OF_TEN[scale]);
      const isCertain = scale === maxDecimals || units / POWERS_OF_TEN[scale] === size;
      if (isPlain && isCertain && scaled < 1e15) writeScaled(value < 0 || Object.is(value, -0), units, scale, out);
      else out.text(formatDouble(value, mask));
    },
  };
}

/** Writes `units` × 10^-`scale`, which needs no rounding. */
function scaledWriter(mask: NumberMask): (negative: boolean, units: number, scale: number, out: ByteWriter) => void {
  const { minWhole, minDecimals, groupSize, grouping } = mask;
  const point = mask.decimal.charCodeAt(0);
  const hasAffixes = Boolean(mask.prefix || mask.suffix);
  const group = POWERS_OF_TEN[groupSize] ?? Infinity;

  function writeGrouped(value: number, width: number, out: ByteWriter): void {
    if (value < group && width <= groupSize) return out.digits(value, width);
    const high = Math.floor(value / group);
    writeGrouped(high, width - groupSize, out);
    out.text(grouping);
    out.digits(high ? value - high * group : value, groupSize);
  }

  const isBare = !hasAffixes && !groupSize && minWhole === 1;
  const unitsPerOne = 10 ** Math.min(minDecimals, 4);

  return (negative, units, scale, out) => {
    // The commonest case by far, in 32-bit arithmetic: an amount with just the decimals that the mask asks for.
    if (isBare && !negative && scale === minDecimals && scale > 0 && scale <= 4 && units < 2 ** 31) {
      const ones = ((units | 0) / unitsPerOne) | 0;
      out.digits(ones, 1);
      out.reserve(5)[out.length] = point;
      out.view.setInt32(out.length + 1, fourDigits((units | 0) - ones * unitsPerOne) >> (32 - 8 * scale), true);
      out.length += scale + 1;
      return;
    }
    if (negative || hasAffixes) out.text(negative ? mask.negativePrefix : mask.prefix);
    const whole = Math.floor(units / POWERS_OF_TEN[scale]);
    let fraction = units - whole * POWERS_OF_TEN[scale];
    let decimals = scale;
    for (; decimals > minDecimals && Number.isInteger(fraction / 10); decimals--) fraction /= 10;
    const hasFraction = decimals > 0 || minDecimals > 0;
    if (whole > 0 || minWhole > 0 || !hasFraction) {
      if (groupSize) writeGrouped(whole, minWhole, out);
      else out.digits(whole, minWhole);
    }
    if (hasFraction) out.byte(point);
    if (decimals > 0) out.digits(fraction, decimals);
    for (; decimals < minDecimals; decimals++) out.byte(48);
    if (negative || hasAffixes) out.text(negative ? mask.negativeSuffix : mask.suffix);
  };
}
