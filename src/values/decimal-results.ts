import { Decimal } from './decimal.js';
import { POWERS_OF_TEN } from './digits.js';

/** Kettle drops a fraction that is all zeros, and keeps every digit of any other. */
export function withoutZeroFraction(value: Decimal): Decimal {
  const { units, scale } = value;
  if (typeof units === 'number' && scale > 0 && scale < 16)
    return Number.isInteger(units / POWERS_OF_TEN[scale]) ? new Decimal(units / POWERS_OF_TEN[scale], 0) : value;
  const whole = value.withScale(0, 'DOWN');
  return whole.compare(value) === 0 ? whole : value;
}

const ENDLESS_QUOTIENT_DIGITS = 34;

/** Kettle's quotient: exact, unless its digits never end. */
export const fullQuotient = (a: Decimal, b: Decimal): Decimal =>
  a.divideExactly(b) ?? a.divideToPrecision(b, ENDLESS_QUOTIENT_DIGITS, 'HALF_EVEN');
