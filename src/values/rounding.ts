import { Decimal, MAX_SCALE, type Rounding } from './decimal.js';
import { POWERS_OF_TEN } from './digits.js';
import { ValueError, type Long } from './value.js';

/** Kettle adds a mode that sends halves towards plus infinity. */
export type RoundingMode = Rounding | 'HALF_CEILING';

/** In the order of Java's numbers for them. */
export const roundings = [
  'UP',
  'DOWN',
  'CEILING',
  'FLOOR',
  'HALF_UP',
  'HALF_DOWN',
  'HALF_EVEN',
  'UNNECESSARY',
] as const;

export function roundingNumbered(number: number): RoundingMode {
  const mode = number === -1 ? 'HALF_CEILING' : roundings[number];
  if (!mode) throw new ValueError(`${number} is not a rounding mode: they run from -1 to 7.`);
  return mode;
}

export function roundDecimal(value: Decimal, places: number, mode: RoundingMode): Decimal {
  if (Math.abs(places) > MAX_SCALE) throw new ValueError(`A number cannot be rounded to ${places} places.`);
  if (mode !== 'HALF_CEILING') return value.withScale(places, mode);
  return value.withScale(places, value.sign < 0 ? 'HALF_DOWN' : 'HALF_UP');
}

export const roundLong = (value: Long, places: number, mode: RoundingMode): Long =>
  places >= 0 ? value : roundDecimal(new Decimal(value, 0), places, mode).toLong();

/** Rounds a double's shortest text, as Kettle does, so 2.675 is a half. */
export function roundDouble(value: number, places: number, mode: RoundingMode): number {
  if (!Number.isFinite(value)) return value;
  const scaled = value * POWERS_OF_TEN[places];
  const nearest = Math.round(scaled);
  const isFarFromHalf = Math.abs(scaled) < 1e11 && Math.abs(scaled - nearest) < 0.499;
  if (isFarFromHalf && mode[0] === 'H') return nearest / POWERS_OF_TEN[places] + 0;
  return roundDecimal(Decimal.ofDouble(value), places, mode).toNumber();
}
