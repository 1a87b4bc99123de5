/** A decimal magnitude: 0.`digits` × 10^`point`. The digits have no leading or trailing zeros; zero has none. */
export interface Digits {
  digits: string;
  point: number;
}

/** The powers of ten that a double holds exactly. */
export const POWERS_OF_TEN: readonly number[] = Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** The digits of `units` × 10^-`scale`. */
export function digitsOf(units: string, scale: number): Digits {
  let start = 0;
  let end = units.length;
  while (start < end && units[start] === '0') start++;
  while (end > start && units[end - 1] === '0') end--;
  return { digits: units.slice(start, end), point: start === end ? 0 : units.length - start - scale };
}

/** Java prints a double that fits a long with all its digits, but for the last one from 2^58 and two from 2^61. */
function digitsOfLong(size: number): Digits {
  const dropped = Number(size >= 2 ** 58) + Number(size >= 2 ** 61);
  const unit = 10n ** BigInt(dropped);
  return digitsOf(String((BigInt(size) + unit / 2n) / unit), -dropped);
}

/** The digits that Java prints for a finite double, or the first `count` of its exact ones. */
export function digitsOfDouble(value: number, count?: number): Digits {
  const size = Math.abs(value);
  if (!count && size > Number.MAX_SAFE_INTEGER && size < 2 ** 63) return digitsOfLong(size);
  const [mantissa, exponent] = size.toExponential(count && count - 1).split('e');
  const units = mantissa.replace('.', '');
  return digitsOf(units, units.length - 1 - Number(exponent));
}

/** The double with the fewest digits that stands for a float, as Java prints that float. */
export function shortestFloat(value: number): number {
  let digits = 1;
  while (digits < 9 && Math.fround(Number(value.toPrecision(digits))) !== value) digits++;
  return Number(value.toPrecision(digits));
}

/** Keeps `count` digits, rounding half to even. */
export function roundDigits(number: Digits, count: number): Digits {
  const { digits, point } = number;
  if (count >= digits.length) return number;
  if (count < 0) return { digits: '', point: 0 };
  const kept = digits.slice(0, count);
  const dropped = digits.slice(count);
  const up = dropped === '5' ? Number(kept.at(-1) ?? 0) % 2 === 1 : dropped > '5';
  return digitsOf(up ? String(BigInt(kept) + 1n) : kept, count - point);
}

/** Java's Double.toString. */
export function javaDoubleText(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(value) ? `${value}.0` : String(value);
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const { digits, point } = digitsOfDouble(value);
  return `${value < 0 ? '-' : ''}${digits[0]}.${digits.slice(1) || '0'}E${point - 1}`;
}
