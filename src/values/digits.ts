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

const bitsOf = (value: bigint): number => value.toString(2).length;

/**
 * Java 17 takes digits until the rest is within half a unit of the double's last bit. They are not always the fewest: it
 * leaves out the ends of that range, halves it for a power of two, and lets sums overflow if its numbers fit a long.
 */
function digitsOfExtreme(size: number): Digits {
  const bits = new BigUint64Array(new Float64Array([size]).buffer)[0];
  const biased = Number(bits >> 52n);
  const fraction = BigInt.asUintN(52, bits) + (biased ? 1n << 52n : 0n);
  const twos = Math.max(biased, 1) - 1075;
  const leading = Number(fraction) / 2 ** (bitsOf(fraction) - 1);
  const log2 = twos + bitsOf(fraction) - 1;
  const tens = Math.floor((leading - 1.5) * 0.289529654 + 0.176091259 + log2 * 0.301029995663981);

  // size = rest / unit × 10^tens, in the smallest whole numbers.
  const marginTwos = twos - (fraction & (fraction - 1n) ? 1 : 2);
  const shared = Math.min(marginTwos, tens);
  const fives = 5n ** BigInt(Math.abs(tens));
  const unit = (tens > 0 ? fives : 1n) << BigInt(tens - shared);
  let margin = (tens > 0 ? 1n : fives) << BigInt(marginTwos - shared);
  let rest = (fraction * margin) << BigInt(twos - marginTwos);
  const fitsLong = bitsOf(rest) < 64 && bitsOf(unit * 10n) < 64;
  const wrapped = (value: bigint): bigint => (fitsLong ? BigInt.asIntN(64, value) : value);

  for (let digits = 0n, count = 1; ; count++) {
    digits = digits * 10n + rest / unit;
    rest = (rest % unit) * 10n;
    margin = wrapped(margin * 10n);
    const mayRoundDown = margin <= 0n || rest < margin;
    const mayRoundUp = margin <= 0n || wrapped(rest + margin) >= unit * 10n + BigInt(fitsLong);
    if (count === 1 || !(mayRoundDown || mayRoundUp)) continue;
    const isNearerUp = rest * 2n + (digits % 2n) > unit * 10n;
    return digitsOf(String(digits + BigInt(mayRoundUp && (!mayRoundDown || isNearerUp))), count - 1 - tens);
  }
}

/** The digits that Java prints for a finite double, or the first `count` of its exact ones. */
export function digitsOfDouble(value: number, count?: number): Digits {
  const size = Math.abs(value);
  if (!count && size > Number.MAX_SAFE_INTEGER) return size < 2 ** 63 ? digitsOfLong(size) : digitsOfExtreme(size);
  if (!count && size > 0 && size < 1e-7) return digitsOfExtreme(size);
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
