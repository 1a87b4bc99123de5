import type { Timestamp } from './value.js';

const NANOS_PER_MILLI = 1_000_000n;

export const timestampOfNanos = (nanos: bigint): Timestamp =>
  nanos % NANOS_PER_MILLI === 0n ? Number(nanos / NANOS_PER_MILLI) : nanos;

/** The instant `extraNanos` after `millis`. */
export const timestampOf = (millis: number, extraNanos: number): Timestamp =>
  extraNanos === 0 ? millis : timestampOfNanos(BigInt(millis) * NANOS_PER_MILLI + BigInt(extraNanos));

export const epochNanos = (time: Timestamp): bigint =>
  typeof time === 'bigint' ? time : BigInt(time) * NANOS_PER_MILLI;

export const epochMillis = (time: Timestamp): number =>
  typeof time === 'number' ? time : Number(time / NANOS_PER_MILLI) - (time < 0n ? 1 : 0);

/** The nanoseconds past `epochMillis(time)`. */
export const extraNanos = (time: Timestamp): number =>
  typeof time === 'number' ? 0 : Number(time % NANOS_PER_MILLI) + (time < 0n ? 1e6 : 0);

export function compareTimestamps(a: Timestamp, b: Timestamp): number {
  if (typeof a === 'number' && typeof b === 'number') return a - b;
  return Number(epochNanos(a) - epochNanos(b));
}
