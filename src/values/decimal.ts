import { javaDoubleText, POWERS_OF_TEN } from './digits.js';
import { ValueError } from './errors.js';
import { compact, longOf, type Long } from './long.js';

export type Rounding = 'UP' | 'DOWN' | 'CEILING' | 'FLOOR' | 'HALF_UP' | 'HALF_DOWN' | 'HALF_EVEN' | 'UNNECESSARY';

/** This is far above any database's range. It keeps a text such as 1E999999999 from filling memory. */
export const MAX_SCALE = 200_000;

type Whole = number | bigint;

/** An exact decimal, `units` × 10^-`scale`, with the scale rules of Java's BigDecimal. */
export class Decimal {
  static readonly zero = new Decimal(0, 0);
  static readonly one = new Decimal(1, 0);

  /** `units` is a `number` wherever that is exact, which keeps everyday amounts off the bigint path. */
  constructor(
    readonly units: Whole,
    readonly scale: number,
  ) {}

  /** Java's `new BigDecimal(text)`; undefined where that throws. */
  static parse(text: string): Decimal | undefined {
    const match = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/.exec(text);
    if (!match) return undefined;
    const [, sign, whole, fraction = '', exponent = '0'] = match;
    const units = sign + whole + fraction;
    const scale = fraction.length - Number(exponent);
    if (Math.abs(scale) > MAX_SCALE) return undefined;
    return new Decimal(units.length < 16 ? Number(units) + 0 : compact(BigInt(units)), scale);
  }

  /** Java's BigDecimal.valueOf, which goes by the double's text. */
  static ofDouble(value: number): Decimal {
    // Everyday amounts need no text: the first scale that gives the double back has its shortest digits.
    for (let scale = 1, size = Math.abs(value); scale <= 8 && size < 1e7 && (size >= 1e-3 || size === 0); scale++) {
      const units = Math.round(value * POWERS_OF_TEN[scale]);
      if (units / POWERS_OF_TEN[scale] === value) return new Decimal(units + 0, scale);
    }
    const decimal = Decimal.parse(javaDoubleText(value));
    if (!decimal) throw new ValueError(`${value} cannot be a BigNumber.`);
    return decimal;
  }

  /** A finite double with all the digits of its binary value. */
  static exactly(value: number): Decimal {
    let scale = 0;
    for (; !Number.isInteger(value); scale++) value *= 2;
    return new Decimal(compact(BigInt(value) * 5n ** BigInt(scale)), scale);
  }

  get sign(): number {
    return this.units > 0 ? 1 : this.units < 0 ? -1 : 0;
  }

  /** The number of digits in `units`. */
  get precision(): number {
    if (typeof this.units !== 'number') return String(this.units).length - Number(this.units < 0);
    let digits = 1;
    while (Math.abs(this.units) >= POWERS_OF_TEN[digits]) digits++;
    return digits;
  }

  negate(): Decimal {
    return new Decimal(this.units === 0 ? 0 : -this.units, this.scale);
  }

  abs(): Decimal {
    return this.units < 0 ? this.negate() : this;
  }

  add(other: Decimal): Decimal {
    const scale = Math.max(this.scale, other.scale);
    const a = shifted(this.units, scale - this.scale);
    const b = shifted(other.units, scale - other.scale);
    const exact = typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a + b);
    return new Decimal(exact ? a + b : compact(BigInt(a) + BigInt(b)), scale);
  }

  subtract(other: Decimal): Decimal {
    return this.add(other.negate());
  }

  multiply(other: Decimal): Decimal {
    return new Decimal(product(this.units, other.units), this.scale + other.scale);
  }

  /** The quotient with exactly `scale` decimals. */
  divideToScale(divisor: Decimal, scale: number, rounding: Rounding): Decimal {
    if (divisor.units === 0) throw new ValueError('Division by zero.');
    const shift = scale + divisor.scale - this.scale;
    const units = quotient(
      shifted(this.units, Math.max(shift, 0)),
      shifted(divisor.units, Math.max(-shift, 0)),
      rounding,
    );
    return new Decimal(units, scale);
  }

  /** The quotient with at most `precision` digits, and no more trailing zeros than Java prefers. */
  divideToPrecision(divisor: Decimal, precision: number, rounding: Rounding): Decimal {
    const magnitude = this.precision - this.scale - (divisor.precision - divisor.scale);
    const leadsHigher = this.abs().compare(divisor.abs().movePointRight(magnitude)) >= 0;
    const result = this.divideToScale(divisor, precision - magnitude - Number(leadsHigher), rounding);
    const preferredScale = this.scale - divisor.scale;
    if (this.units === 0) return new Decimal(0, preferredScale);
    const rounded = result.round(precision, rounding);
    return result.multiply(divisor).compare(this) === 0 ? rounded.stripZeros(preferredScale) : rounded;
  }

  /** The exact quotient; undefined if its digits never end. */
  divideExactly(divisor: Decimal): Decimal | undefined {
    const a = this.units;
    const b = divisor.units;
    if (typeof a === 'number' && typeof b === 'number' && b !== 0) {
      if (a % withoutTwosAndFives(b) !== 0) return undefined;
      for (let units = a, places = 0; Number.isSafeInteger(units); units *= 10, places++)
        if (units % b === 0) return new Decimal(units / b + 0, this.scale - divisor.scale + places);
    }
    const longestEnding = this.precision + Math.ceil((10 * divisor.precision) / 3);
    const result = this.divideToPrecision(divisor, longestEnding, 'DOWN');
    return result.multiply(divisor).compare(this) === 0 ? result : undefined;
  }

  remainder(divisor: Decimal): Decimal {
    return this.subtract(this.divideToScale(divisor, 0, 'DOWN').multiply(divisor));
  }

  movePointRight(places: number): Decimal {
    return new Decimal(this.units, this.scale - places);
  }

  withScale(scale: number, rounding: Rounding): Decimal {
    return scale === this.scale ? this : this.divideToScale(Decimal.one, scale, rounding);
  }

  /** Keeps at most `precision` digits. */
  round(precision: number, rounding: Rounding): Decimal {
    const surplus = this.precision - precision;
    return surplus > 0 ? this.withScale(this.scale - surplus, rounding).round(precision, rounding) : this;
  }

  /** Drops trailing zeros while the scale is above `leastScale`. */
  stripZeros(leastScale = -Infinity): Decimal {
    if (this.units === 0) return new Decimal(0, Math.min(this.scale, Math.max(leastScale, 0)));
    const text = String(this.units);
    let zeros = 0;
    while (text[text.length - 1 - zeros] === '0' && this.scale - zeros > leastScale) zeros++;
    return this.withScale(this.scale - zeros, 'DOWN');
  }

  compare(other: Decimal): number {
    const scale = Math.max(this.scale, other.scale);
    const a = shifted(this.units, scale - this.scale);
    const b = shifted(other.units, scale - other.scale);
    return a < b ? -1 : a > b ? 1 : 0;
  }

  toNumber(): number {
    const { units, scale } = this;
    if (typeof units === 'number' && scale >= 0 && scale < POWERS_OF_TEN.length) return units / POWERS_OF_TEN[scale];
    return Number(`${units}e${-scale}`);
  }

  /** Whether its double is printed with the same digits. Past 2^53, Java and JavaScript print different ones. */
  fitsDouble(): boolean {
    const double = this.toNumber();
    if (!Number.isFinite(double) || Decimal.ofDouble(double).compare(this)) return false;
    return Math.abs(double) <= Number.MAX_SAFE_INTEGER || Decimal.parse(String(double))?.compare(this) === 0;
  }

  /** The whole part, wrapped at 64 bits. */
  toLong(): Long {
    const { units } = this.withScale(0, 'DOWN');
    return typeof units === 'number' ? units : longOf(units);
  }

  /** Plain digits, never an exponent. */
  toString(): string {
    if (this.scale <= 0) return String(shifted(this.units, -this.scale));
    const digits = String(this.abs().units).padStart(this.scale + 1, '0');
    return `${this.units < 0 ? '-' : ''}${digits.slice(0, -this.scale)}.${digits.slice(-this.scale)}`;
  }

  /** Java's BigDecimal.toString, which has an exponent for a negative scale or a very small number. */
  toJavaString(): string {
    const exponent = this.precision - 1 - this.scale;
    if (this.scale >= 0 && exponent >= -6) return this.toString();
    return `${new Decimal(this.units, this.precision - 1).toString()}E${exponent < 0 ? '' : '+'}${exponent}`;
  }
}

function product(a: Whole, b: Whole): Whole {
  const exact = typeof a === 'number' && typeof b === 'number' && Number.isSafeInteger(a * b);
  return exact ? a * b + 0 : compact(BigInt(a) * BigInt(b));
}

const BIG_POWERS_OF_TEN = Array.from({ length: 64 }, (_, exponent) => 10n ** BigInt(exponent));

function shifted(units: Whole, places: number): Whole {
  if (places === 0) return units;
  return product(units, places < 16 ? POWERS_OF_TEN[places] : (BIG_POWERS_OF_TEN[places] ?? 10n ** BigInt(places)));
}

/** The part of a divisor that can make a quotient endless. */
function withoutTwosAndFives(divisor: number): number {
  while (divisor % 2 === 0) divisor /= 2;
  while (divisor % 5 === 0) divisor /= 5;
  return divisor;
}

function quotient(a: Whole, b: Whole, rounding: Rounding): Whole {
  const negative = a < 0 !== b < 0;
  if (typeof a === 'number' && typeof b === 'number') {
    const rest = a % b;
    const cut = (a - rest) / b + 0;
    const away = rest !== 0 && roundsAway(rounding, Math.abs(2 * rest) - Math.abs(b), negative, cut % 2 !== 0);
    return away ? cut + (negative ? -1 : 1) : cut;
  }
  const magnitude = (value: bigint): bigint => (value < 0n ? -value : value);
  const cut = BigInt(a) / BigInt(b);
  const rest = BigInt(a) - cut * BigInt(b);
  const pastHalf = Number(2n * magnitude(rest) - magnitude(BigInt(b)));
  const away = rest !== 0n && roundsAway(rounding, pastHalf, negative, cut % 2n !== 0n);
  return compact(away ? cut + (negative ? -1n : 1n) : cut);
}

/** Whether an inexact result moves away from zero. `pastHalf` has the sign of (the dropped part - 0.5). */
function roundsAway(rounding: Rounding, pastHalf: number, negative: boolean, odd: boolean): boolean {
  switch (rounding) {
    case 'UP':
      return true;
    case 'DOWN':
      return false;
    case 'CEILING':
      return !negative;
    case 'FLOOR':
      return negative;
    case 'HALF_UP':
      return pastHalf >= 0;
    case 'HALF_DOWN':
      return pastHalf > 0;
    case 'HALF_EVEN':
      return pastHalf > 0 || (pastHalf === 0 && odd);
    case 'UNNECESSARY':
      throw new ValueError('The result cannot be given without rounding.');
  }
}
