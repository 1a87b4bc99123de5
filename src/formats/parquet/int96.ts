import { asBuffer } from '../../values/byte-writer.js';
import { timestampOfNanos } from '../../values/timestamp.js';
import type { Timestamp } from '../../values/value.js';
import { DAY } from '../../values/zone.js';

const JULIAN_DAY_OF_EPOCH = 2_440_588;
export const NANOS_PER_MILLI = 1_000_000n;

/** An INT96 is the nanoseconds of a day, and then that day's Julian number. */
export const INT96_BYTES = 12;

export function timestampOfInt96(raw: Uint8Array): Timestamp {
  const bytes = asBuffer(raw);
  const dayMillis = BigInt((bytes.readInt32LE(8) - JULIAN_DAY_OF_EPOCH) * DAY);
  return timestampOfNanos(dayMillis * NANOS_PER_MILLI + bytes.readBigInt64LE());
}

export function int96Of(millis: number): Buffer {
  const bytes = Buffer.alloc(INT96_BYTES);
  const day = Math.floor(millis / DAY);
  bytes.writeBigInt64LE(BigInt(millis - day * DAY) * NANOS_PER_MILLI);
  bytes.writeInt32LE(day + JULIAN_DAY_OF_EPOCH, 8);
  return bytes;
}
