import type { Variables } from '../../../project/variables.js';
import { Decimal } from '../../../values/decimal.js';
import { fullQuotient, withoutZeroFraction } from '../../../values/decimal-results.js';
import * as longs from '../../../values/long.js';
import { roundDecimal, roundDouble, roundings, roundLong, type RoundingMode } from '../../../values/rounding.js';
import { ValueError, type Long, type ValueType } from '../../../values/value.js';

/** The operations on one numeric type. */
export interface Arithmetic<T> {
  hundred: T;
  add: (a: T, b: T) => T;
  subtract: (a: T, b: T) => T;
  multiply: (a: T, b: T) => T;
  divide: (a: T, b: T) => T;
  remainder: (a: T, b: T) => T;
  abs: (a: T) => T;
  round: (a: T, places: number, mode: RoundingMode) => T;
  ofDouble: (value: number) => T;
}

const ofDoubles: Arithmetic<number> = {
  hundred: 100,
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
  remainder: (a, b) => a % b,
  abs: Math.abs,
  round: roundDouble,
  ofDouble: (value) => value,
};

const ofLongs: Arithmetic<Long> = {
  hundred: 100,
  add: longs.addLongs,
  subtract: longs.subtractLongs,
  multiply: longs.multiplyLongs,
  divide: longs.divideLongs,
  remainder: longs.remainderOfLongs,
  abs: (a) => (a < 0 ? longs.subtractLongs(0, a) : a),
  round: roundLong,
  ofDouble: longs.roundToLong,
};

function ofDecimals(variables: Variables): Arithmetic<Decimal> {
  const precision = Number(variables.get('KETTLE_BIGDECIMAL_DIVISION_PRECISION') || 0);
  if (!Number.isInteger(precision)) throw new ValueError('KETTLE_BIGDECIMAL_DIVISION_PRECISION is not a whole number.');
  const mode = variables.get('KETTLE_BIGDECIMAL_DIVISION_ROUNDING_MODE');
  const rounding = roundings.find((each) => each === mode) ?? 'HALF_EVEN';
  const quotient = (a: Decimal, b: Decimal): Decimal =>
    precision > 0 && rounding !== 'UNNECESSARY' ? a.divideToPrecision(b, precision, rounding) : fullQuotient(a, b);
  return {
    hundred: new Decimal(100, 0),
    add: (a, b) => a.add(b),
    subtract: (a, b) => a.subtract(b),
    multiply: (a, b) => withoutZeroFraction(a.multiply(b)),
    divide: (a, b) => withoutZeroFraction(quotient(a, b)),
    remainder: (a, b) => withoutZeroFraction(a.remainder(b)),
    abs: (a) => a.abs(),
    round: roundDecimal,
    ofDouble: (value) => Decimal.ofDouble(value),
  };
}

export type Numeric = Long | Decimal;

/** The operations on a type, or undefined if it is not numeric. The caller must pass them only values of that type. */
export function arithmeticOf(type: ValueType, variables: Variables): Arithmetic<Numeric> | undefined {
  if (type === 'Number') return ofDoubles as unknown as Arithmetic<Numeric>;
  if (type === 'Integer') return ofLongs as unknown as Arithmetic<Numeric>;
  if (type === 'BigNumber') return ofDecimals(variables) as unknown as Arithmetic<Numeric>;
  return undefined;
}
