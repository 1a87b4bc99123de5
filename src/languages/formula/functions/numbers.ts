import { Decimal } from '../../../values/decimal.js';
import {
  asNumber,
  compare,
  decimalOfInteger,
  divide,
  doubleOf,
  fail,
  finite,
  numberOf,
  ofDouble,
  type Operand,
  type PresentOperand,
} from '../values.js';
import { nonBlankValues, strict, type FormulaFunction, type Library } from './define.js';

const unary = (work: (value: Decimal) => Decimal | boolean): FormulaFunction =>
  strict(1, 1, (value) => work(numberOf(value)));
const binary = (work: (a: Decimal, b: Decimal) => Decimal): FormulaFunction =>
  strict(2, 2, (a, b) => work(numberOf(a), numberOf(b)));
/** As in Kettle, an operator takes text that is not a number for zero. */
const operandOf = (value: PresentOperand): Decimal => asNumber(value) ?? Decimal.zero;
const operator = (work: (a: Decimal, b: Decimal) => Decimal): FormulaFunction =>
  strict(2, 2, (a, b) => work(operandOf(a), operandOf(b)));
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
function power(base: Decimal, exponent: Decimal, resultOf: (value: number) => Operand): Operand {
  const result = doubleOf(base) ** doubleOf(exponent);
  const { units, scale } = base.stripZeros(0);
  const times = doubleOf(exponent);
  const isWhole = scale === 0 && Number.isInteger(times) && Number.isFinite(result);
  return isWhole && Math.abs(result) > Number.MAX_SAFE_INTEGER
    ? new Decimal(BigInt(units) ** BigInt(times), 0)
    : resultOf(result);
}

/** Rounds away from zero to the next odd or even whole number. */
const toParity = (wantsOdd: boolean): FormulaFunction =>
  unary((value) => {
    const rounded = value.withScale(0, 'UP');
    return isOdd(rounded) === wantsOdd ? rounded : rounded.add(decimalOfInteger(value.sign || 1));
  });

/** Rounds down. As in Kettle, the value first moves a little away from zero, so that 1 / 3 * 3 gives 1. */
function floor(value: Decimal): Decimal {
  const isNudged = value.scale > 38 && value.stripZeros(0).scale > 0;
  return (isNudged ? value.add(new Decimal(5 * value.sign, 39)) : value).withScale(0, 'FLOOR');
}

function variance(values: Decimal[]): Decimal {
  const mean = average(values);
  return divide(
    sum(values.map((value) => value.subtract(mean)).map((deviation) => deviation.multiply(deviation))),
    decimalOfInteger(values.length - 1),
  );
}

export const numberFunctions: Library = {
  '+': operator((a, b) => a.add(b)),
  '-': operator((a, b) => a.subtract(b)),
  '*': operator((a, b) => a.multiply(b)),
  '/': operator(divide),
  '^': strict(2, 2, (a, b) => power(operandOf(a), operandOf(b), finite)),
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
  INT: unary(floor),
  MOD: binary((a, b) => (b.sign ? a.subtract(a.divideToScale(b, 0, 'FLOOR').multiply(b)) : fail('Division by zero.'))),
  EVEN: toParity(false),
  ODD: toParity(true),
  ISEVEN: unary((value) => !isOdd(value)),
  ISODD: unary(isOdd),
  VALUE: unary((value) => value),
  N: strict(1, 1, operandOf),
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
  POWER: strict(2, 2, (a, b) => power(numberOf(a), numberOf(b), ofDouble)),
  SQRT: onDouble(Math.sqrt),
  EXP: onDouble(Math.exp),
  LN: onDouble(Math.log),
  LOG10: strict(1, 1, (value) => divide(ofDouble(Math.log(doubleOf(value))), ofDouble(Math.LN10))),
  LOG: strict(2, 2, (value, base) => ofDouble(Math.log(doubleOf(value)) / Math.log(doubleOf(base)))),
  SIN: onDouble(Math.sin),
  COS: onDouble(Math.cos),
  ASIN: onDouble(Math.asin),
  ACOS: onDouble(Math.acos),
  ACOSH: onDouble(Math.acosh),
  ATAN: onDouble(Math.atan),
  ATAN2: strict(2, 2, (x, y) => ofDouble(Math.atan2(doubleOf(y), doubleOf(x)))),
};
