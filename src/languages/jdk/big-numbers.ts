import { UnsupportedError } from '../../values/errors.js';
import { Decimal, MAX_SCALE, type Rounding } from '../../values/decimal.js';
import { compact } from '../../values/long.js';
import { exactInt, exactLong } from './math.js';
import { larger, smaller, badNumber, parseBigInteger } from './numbers.js';
import { compareValues, raise, rethrowAs } from './objects.js';
import { constants, defineClass, namedConstants } from './types.js';

/** In the order of BigDecimal's ROUND_ constants. */
const roundings: Rounding[] = ['UP', 'DOWN', 'CEILING', 'FLOOR', 'HALF_UP', 'HALF_DOWN', 'HALF_EVEN', 'UNNECESSARY'];

class MathContext {
  constructor(
    readonly precision: number,
    readonly rounding: Rounding = 'HALF_UP',
  ) {}
}

declare module './signatures.js' {
  interface Held {
    RoundingMode: Rounding;
    MathContext: MathContext;
  }
}

const arithmetic = <T>(work: () => T): T => rethrowAs('ArithmeticException', work);
const roundingNumbered = (code: number): Rounding =>
  roundings[code] ?? raise('IllegalArgumentException', 'Invalid rounding mode');
const roundedTo = (value: Decimal, context?: MathContext): Decimal =>
  context?.precision ? value.round(context.precision, context.rounding) : value;
const scaled = (value: Decimal, scale: number, rounding: Rounding): Decimal =>
  arithmetic(() => value.withScale(scale, rounding));
const movePoint = (value: Decimal, places: number): Decimal =>
  scaled(value.movePointRight(places), Math.max(0, value.scale - places), 'DOWN');
const quotient = (a: Decimal, b: Decimal, scale: number, rounding: Rounding): Decimal =>
  arithmetic(() => a.divideToScale(b, scale, rounding));

/** Converts a double with all its digits, as `new BigDecimal(double)` does. */
export const exactDecimal = (value: number): Decimal =>
  Number.isFinite(value) ? Decimal.exactly(value) : badNumber(String(value));

function decimalPower(base: Decimal, exponent: number): Decimal {
  if (exponent < 0 || exponent * Math.max(base.precision, Math.abs(base.scale)) > MAX_SCALE)
    raise('ArithmeticException', 'Invalid operation');
  return new Decimal(compact(BigInt(base.units) ** BigInt(exponent)), base.scale * exponent);
}

function divide(a: Decimal, b: Decimal, context?: MathContext): Decimal {
  const result = arithmetic(() =>
    context?.precision ? a.divideToPrecision(b, context.precision, context.rounding) : a.divideExactly(b),
  );
  return (
    result ?? raise('ArithmeticException', 'Non-terminating decimal expansion; no exact representable decimal result.')
  );
}

defineClass('RoundingMode', 'java.math.RoundingMode', {}, namedConstants('RoundingMode', roundings));

defineClass(
  'MathContext',
  'java.math.MathContext',
  { heldBy: MathContext },
  {
    'new(int,RoundingMode=)': (precision, rounding) => new MathContext(precision, rounding),
    ...constants('MathContext', {
      UNLIMITED: new MathContext(0),
      DECIMAL32: new MathContext(7, 'HALF_EVEN'),
      DECIMAL64: new MathContext(16, 'HALF_EVEN'),
      DECIMAL128: new MathContext(34, 'HALF_EVEN'),
    }),
  },
);

const wholeQuotient = (a: Decimal, b: Decimal): Decimal =>
  scaled(quotient(a, b, 0, 'DOWN'), Math.max(0, a.scale - b.scale), 'UNNECESSARY');

defineClass(
  'BigDecimal',
  'java.math.BigDecimal',
  { parents: ['Number'], heldBy: Decimal },
  {
    'new(String,MathContext=)': (text, context) => roundedTo(Decimal.parse(text) ?? badNumber(text), context),
    'new(long)': (value) => new Decimal(value, 0),
    'new(double,MathContext=)': (value, context) => roundedTo(exactDecimal(value), context),
    'new(BigInteger,int=)': (units, scale = 0) => new Decimal(compact(units), scale),
    'static BigDecimal valueOf(long,int=)': (units, scale = 0) => new Decimal(units, scale),
    'static BigDecimal valueOf(double)': (value) => rethrowAs('NumberFormatException', () => Decimal.ofDouble(value)),
    'BigDecimal add(BigDecimal,MathContext=)': (a, b, context) => roundedTo(a.add(b), context),
    'BigDecimal subtract(BigDecimal,MathContext=)': (a, b, context) => roundedTo(a.subtract(b), context),
    'BigDecimal multiply(BigDecimal,MathContext=)': (a, b, context) => roundedTo(a.multiply(b), context),
    'BigDecimal divide(BigDecimal,MathContext=)': divide,
    'BigDecimal divide(BigDecimal,int,RoundingMode)': quotient,
    'BigDecimal divide(BigDecimal,int,int)': (a, b, scale, code) => quotient(a, b, scale, roundingNumbered(code)),
    'BigDecimal divide(BigDecimal,RoundingMode)': (a, b, rounding) => quotient(a, b, a.scale, rounding),
    'BigDecimal divide(BigDecimal,int)': (a, b, code) => quotient(a, b, a.scale, roundingNumbered(code)),
    'BigDecimal remainder(BigDecimal)': (a, b) => arithmetic(() => a.remainder(b)),
    'BigDecimal divideToIntegralValue(BigDecimal)': wholeQuotient,
    'BigDecimal[] divideAndRemainder(BigDecimal)': (a, b) => [wholeQuotient(a, b), a.remainder(b)],
    'long longValueExact()': (self) => exactLong(BigInt(scaled(self, 0, 'UNNECESSARY').units)),
    'int intValueExact()': (self) => exactInt(scaled(self, 0, 'UNNECESSARY').units),
    'BigDecimal pow(int,MathContext=)': (base, exponent, context) => roundedTo(decimalPower(base, exponent), context),
    'BigDecimal setScale(int,RoundingMode=)': (self, scale, rounding = 'UNNECESSARY') => scaled(self, scale, rounding),
    'BigDecimal setScale(int,int)': (self, scale, code) => scaled(self, scale, roundingNumbered(code)),
    'BigDecimal round(MathContext)': roundedTo,
    'BigDecimal negate()': (self) => self.negate(),
    'BigDecimal abs()': (self) => self.abs(),
    'BigDecimal max(BigDecimal)': (a, b) => (a.compare(b) >= 0 ? a : b),
    'BigDecimal min(BigDecimal)': (a, b) => (a.compare(b) <= 0 ? a : b),
    'BigDecimal movePointRight(int)': movePoint,
    'BigDecimal movePointLeft(int)': (self, places) => movePoint(self, -places),
    'BigDecimal stripTrailingZeros()': (self) => (self.sign ? self.stripZeros(-MAX_SCALE) : Decimal.zero),
    'int compareTo(BigDecimal)': (a, b) => a.compare(b),
    'int signum()': (self) => self.sign,
    'int scale()': (self) => self.scale,
    'int precision()': (self) => self.precision,
    'String toPlainString()': (self) => self.toString(),
    'BigInteger unscaledValue()': (self) => BigInt(self.units),
    'BigInteger toBigInteger()': (self) => BigInt(self.withScale(0, 'DOWN').units),
    ...constants('BigDecimal', { ZERO: Decimal.zero, ONE: Decimal.one, TEN: new Decimal(10, 0) }),
    ...constants('int', Object.fromEntries(roundings.map((name, code) => [`ROUND_${name}`, code]))),
  },
);

const magnitudeOf = (bytes: Int8Array): bigint => BigInt(`0x0${Buffer.from(bytes).toString('hex')}`);
const modulo = (a: bigint, b: bigint): bigint => arithmetic(() => ((a % b) + b) % b);
const absolute = (value: bigint): bigint => (value < 0n ? -value : value);
const gcd = (a: bigint, b: bigint): bigint => (b ? gcd(b, a % b) : absolute(a));

const bitLength = (value: bigint): number => (value < 0n ? ~value : value).toString(2).replace(/^0$/, '').length;

function modularPower(base: bigint, exponent: bigint, modulus: bigint): bigint {
  if (exponent < 0n) throw new UnsupportedError('BigInteger.modPow with a negative exponent');
  let result = modulo(1n, modulus);
  for (const bit of exponent.toString(2)) result = modulo(result * result * (bit === '1' ? base : 1n), modulus);
  return result;
}

defineClass(
  'BigInteger',
  'java.math.BigInteger',
  { parents: ['Number'] },
  {
    'new(String,int=)': parseBigInteger,
    'new(int,byte[])': (sign, bytes) => BigInt(sign) * magnitudeOf(bytes),
    'new(byte[])': (bytes) => BigInt.asIntN(8 * bytes.length, magnitudeOf(bytes)),
    'static BigInteger valueOf(long)': BigInt,
    'BigInteger add(BigInteger)': (a, b) => a + b,
    'BigInteger subtract(BigInteger)': (a, b) => a - b,
    'BigInteger multiply(BigInteger)': (a, b) => a * b,
    'BigInteger divide(BigInteger)': (a, b) => arithmetic(() => a / b),
    'BigInteger remainder(BigInteger)': (a, b) => arithmetic(() => a % b),
    'BigInteger mod(BigInteger)': modulo,
    'BigInteger gcd(BigInteger)': gcd,
    'BigInteger and(BigInteger)': (a, b) => a & b,
    'BigInteger or(BigInteger)': (a, b) => a | b,
    'BigInteger xor(BigInteger)': (a, b) => a ^ b,
    'BigInteger shiftLeft(int)': (self, bits) => self << BigInt(bits),
    'BigInteger shiftRight(int)': (self, bits) => self >> BigInt(bits),
    'BigInteger pow(int)': (self, exponent) => arithmetic(() => self ** BigInt(exponent)),
    'BigInteger modPow(BigInteger,BigInteger)': modularPower,
    'BigInteger max(BigInteger)': larger,
    'BigInteger min(BigInteger)': smaller,
    'int bitLength()': bitLength,
    'boolean testBit(int)': (self, bit) => ((self >> BigInt(bit)) & 1n) === 1n,
    'byte[] toByteArray()'(self) {
      const size = (bitLength(self) >> 3) + 1;
      return new Int8Array(
        Buffer.from(
          BigInt.asUintN(8 * size, self)
            .toString(16)
            .padStart(2 * size, '0'),
          'hex',
        ),
      );
    },
    'BigInteger negate()': (self) => -self,
    'BigInteger abs()': absolute,
    'int signum()': (self) => compareValues(self, 0n),
    'String toString(int)': (self, radix) => self.toString(radix),
    ...constants('BigInteger', { ZERO: 0n, ONE: 1n, TWO: 2n, TEN: 10n }),
  },
);
