import type { Decimal } from './decimal.js';
import { MAX_LONG, MIN_LONG } from './long.js';
import { ValueError } from './value.js';

/** Throws for a number whose whole part does not fit an Integer field. */
export function requireLong(number: Decimal, fieldName: string): Decimal {
  if (Math.abs(number.toNumber()) < 2 ** 62) return number;
  const { units } = number.withScale(0, 'DOWN');
  if (units >= MIN_LONG && units <= MAX_LONG) return number;
  throw new ValueError(`Field "${fieldName}": ${number.toJavaString()} is too large for an Integer.`, fieldName);
}
