import { Decimal } from '../../../values/decimal.js';
import { asNumber, compare, decimalOfInteger, divide, doubleOf, fail, numberOf, ofDouble } from '../values.js';
import { nonBlankValues, strict, type FormulaFunction, type Library } from './define.js';

const unary = (work: (value: Decimal) => Decimal | boolean): FormulaFunction =>
  strict(1, 1, (value) => work(numberOf(value)));
const binary = (work: (a: Decimal, b: Decimal) => Decimal): FormulaFunction =>
  strict(2, 2, (a, b) => work(numberOf(a), numberOf(b)));
const onDouble = (work: (value: number) => number): FormulaFunction =>
  strict(1, 1, (value) => ofDouble(work(doubleOf(value))));
const comparison = (holds: (order: number) => boolean): FormulaFunction => strict(2, 2, (a, b) => holds(compare(a, b)));
const onAll = (work: (values: Decimal[]) => Decimal): FormulaFunction =>
  strict(1, Infinity, (...values) => work(nonBlankValues(values).map(numberOf)));

const TWO = decimalOfInteger(2);
const sum = (values: Decimal[]): Decimal => values.reduce((a, b) => a.add(b), Decimal.zero);
const average = (values: Decimal[]): Decimal => divide(sum(values), decimalOfInteger(values.length));
const minOrMax = (sign: number): FormulaFunction =>
  onAll((values) => values.reduce((a, b) => (sign * b.compare(a) > 0 ? b : a), values[0] ?? Decimal.zero));
const isOdd = (value: Decimal): boolean => value.withScale(0, 'DOWN').remainder(TWO).sign !== 0;

/** Kettle computes powers as doubles. Here an integer power of an integer is exact, even above 2^53. */
const power = strict(2, 2, (base, exponent) => {
  const result = doubleOf(base) ** doubleOf(exponent);
  const { units, scale } = numberOf(base).stripZeros(0);
  const times = doubleOf(exponent);
  const isWhole = scale === 0 && Number.isInteger(times) && Number.isFinite(result);
  return isWhole && Math.abs(result) > Number.MAX_SAFE_INTEGER
    ? new Decimal(BigInt(units) ** BigInt(times), 0)
    : ofDouble(result);
});

/** Rounds away from zero to the next odd or even whole number. */
const toParity = (wantsOdd: boolean): FormulaFunction =>
  unary((value) => {
    const rounded = value.withScale(0, 'UP');
    return isOdd(rounded) === wantsOdd ? rounded : rounded.add(decimalOfInteger(value.sign || 1));
  });

function variance(values: Decimal[]): Decimal {
  const mean = average(values);
  return divide(
    sum(values.map((value) => value.subtract(mean)).map((deviation) => deviation.multiply(deviation))),
    decimalOfInteger(values.length - 1),
  );
}

export const numberFunctions: Library = {
  '+': binary((a, b) => a.add(b)),
  '-': binary((a, b) => a.subtract(b)),
  '*': binary((a, b) => a.multiply(b)),
  '/': binary(divide),
  '^': power,
  '%': unary((value) => value.movePointRight(-2)),
  'prefix -': unary((value) => value.negate()),
  'prefix +': unary((value) => value),
  '=': comparison((order) => order === 0),
  '<>': comparison((order) => order !== 0),
  '<': comparison((order) => order < 0),
  '<=': comparison((order) => order <= 0),
  '>': comparison((order) => order > 0),
  '>=': comparison((order) => order >= 0),
  EQUALS: comparison((order) => order === 0),
  ABS: unary((value) => value.abs()),
  INT: unary((value) => value.withScale(0, 'FLOOR')),
  MOD: binary((a, b) => (b.sign ? a.subtract(a.divideToScale(b, 0, 'FLOOR').multiply(b)) : fail('Division by zero.'))),
  EVEN: toParity(false),
  ODD: toParity(true),
  ISEVEN: unary((value) => !isOdd(value)),
  ISODD: unary(isOdd),
  VALUE: unary((value) => value),
  N: strict(1, 1, (value) => asNumber(value) ?? Decimal.zero),
  SUM: onAll(sum),
  SUMA: onAll(sum),
  AVERAGE: onAll(average),
  AVERAGEA: onAll(average),
  MAX: minOrMax(1),
  MAXA: minOrMax(1),
  MIN: minOrMax(-1),
  MINA: minOrMax(-1),
  VAR: onAll(variance),
  PI: strict(0, 0, () => ofDouble(Math.PI)),
  POWER: power,
  SQRT: onDouble(Math.sqrt),
  EXP: onDouble(Math.exp),
  LN: onDouble(Math.log),
  LOG10: onDouble(Math.log10),
  LOG: strict(1, 2, (value, base = 10) => ofDouble(Math.log10(doubleOf(value)) / Math.log10(doubleOf(base)))),
  SIN: onDouble(Math.sin),
  COS: onDouble(Math.cos),
  ASIN: onDouble(Math.asin),
  ACOS: onDouble(Math.acos),
  ACOSH: onDouble(Math.acosh),
  ATAN: onDouble(Math.atan),
  ATAN2: strict(2, 2, (x, y) => ofDouble(Math.atan2(doubleOf(y), doubleOf(x)))),
};
