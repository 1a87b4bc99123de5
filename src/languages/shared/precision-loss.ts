import { Decimal } from '../../values/decimal.js';
import type { Field } from '../../values/field.js';
import { ValueError, type Row } from '../../values/value.js';

export const decimalOf = (value: bigint | Decimal): Decimal =>
  typeof value === 'bigint' ? new Decimal(value, 0) : value;

/** Thrown when a script uses a number above 2^53 as a double. */
export class PrecisionLossError extends ValueError {
  constructor(readonly value: bigint | Decimal) {
    super(messageAbout(`The number ${value.toString()}`));
  }

  /** Rewrites the message to name the fields of `row` that hold the number. */
  nameFields(fields: readonly Field[], row: Row): void {
    const holds = (value: unknown): boolean =>
      (typeof value === 'bigint' || value instanceof Decimal) && decimalOf(value).compare(decimalOf(this.value)) === 0;
    const names = fields.filter(({ type }, i) => type !== 'Timestamp' && holds(row[i])).map(({ name }) => `"${name}"`);
    if (names.length)
      this.message = messageAbout(`The value ${this.value.toString()} of the field ${names.join(' and ')}`);
  }
}

const messageAbout = (subject: string): string =>
  `${subject} is past 2^53, so it would lose digits as a JavaScript number. ` +
  'Use String(value) for its text, or java.math.BigDecimal for arithmetic.';

/** Converts to a double, and throws if that would change a digit. */
export function exactDouble(value: bigint | Decimal): number {
  const decimal = decimalOf(value);
  if (!decimal.fitsDouble()) throw new PrecisionLossError(value);
  return decimal.toNumber();
}
