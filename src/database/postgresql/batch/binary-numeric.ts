// A numeric is four numbers of 16 bits, and then its digits in base 10,000. The four are the count of those digits, the
// power of the first, the sign, and the number of decimals.
import type { ByteWriter } from '../../../values/byte-writer.js';
import { Decimal } from '../../../values/decimal.js';
import { POWERS_OF_TEN } from '../../../values/digits.js';

const BASE = 10_000;
const NEGATIVE = 0x4000;
const HEADER_BYTES = 8;

/** Writes `units` × 10^-`scale`, after its length. The units must be a safe integer, and the scale not negative. */
export function writeNumeric(units: number, scale: number, out: ByteWriter): void {
  const fractionDigits = (scale + 3) >> 2;
  const padding = POWERS_OF_TEN[4 * fractionDigits - scale];
  const size = Math.abs(units);
  let rest = Math.floor(size / (BASE / padding));
  let count = 1;
  for (let limit = 1; rest >= limit; limit *= BASE) count++;

  const length = HEADER_BYTES + 2 * count;
  out.reserve(4 + length);
  const { view, length: start } = out;
  view.setInt32(start, length);
  view.setInt32(start + 4, (count << 16) | ((count - 1 - fractionDigits) & 0xffff));
  view.setInt32(start + 8, ((units < 0 ? NEGATIVE : 0) << 16) | scale);
  out.length = start + 4 + length;
  let at = out.length - 2;
  view.setInt16(at, (size - rest * (BASE / padding)) * padding);
  while (rest) {
    const higher = Math.floor(rest / BASE);
    view.setInt16((at -= 2), rest - higher * BASE);
    rest = higher;
  }
}

/** Reads back what `writeNumeric` wrote after the length. */
export function numericIn(cell: Buffer): Decimal {
  let units = 0n;
  for (let at = HEADER_BYTES; at < cell.length; at += 2) units = units * BigInt(BASE) + BigInt(cell.readInt16BE(at));
  const scale = cell.readInt16BE(6);
  const size = Number(units / 10n ** BigInt(-scale & 3));
  return new Decimal(cell.readInt16BE(4) === NEGATIVE ? -size : size, scale);
}
