import { asBuffer } from './byte-writer.js';
import { Decimal } from './decimal.js';
import { withoutWholeCycles, FAR_TIME, GREGORIAN_CYCLE } from './far-times.js';
import { parseAddress } from './internet-address.js';
import { parseLong } from './long.js';
import { epochMillis, epochNanos, extraNanos, timestampOf, timestampOfNanos } from './timestamp.js';
import { ValueError, type Long, type Timestamp, type Value, type ValueType } from './value.js';
import { DAY, zoneNamed } from './zone.js';

export type JsonValue = string | number | boolean | null;

function isoText(instant: number): string {
  if (Math.abs(instant) <= FAR_TIME) return new Date(instant).toISOString();
  const { near, years } = withoutWholeCycles(instant, GREGORIAN_CYCLE);
  const withYears = (year: string): string => `${instant > 0 ? '+' : ''}${Number(year) + years}`;
  return new Date(near).toISOString().replace(/^-?\d+/, withYears);
}

/** A value as JSON that loses nothing: wide numbers are digits in a string, and times are ISO text in UTC. */
export function toJson(value: Value, type: ValueType): JsonValue {
  if (value === null) return null;
  switch (type) {
    case 'Integer':
    case 'BigNumber':
      return (value as Long | Decimal).toString();
    case 'Number':
      return Number.isFinite(value) ? (value as number) : (value as number).toString();
    case 'Date':
      return isoText(value as number);
    case 'Timestamp': {
      const nanos = String(extraNanos(value as Timestamp)).padStart(6, '0');
      return isoText(epochMillis(value as Timestamp)).replace('Z', `${nanos}Z`);
    }
    case 'Binary':
      return asBuffer(value as Uint8Array).toString('base64');
    default:
      return value as string | boolean;
  }
}

/** Reads what `toJson` writes, as text. A time may also be shorter, and without an offset is in the run's zone. */
export function fromJson(text: string | null, type: ValueType): Value {
  if (text === null) return null;
  const value = readers[type] ? readers[type](text) : text;
  if (value === undefined) throw new ValueError(`"${text}" is not a valid ${type}.`);
  return value;
}

function isoTime(text: string): Timestamp | undefined {
  const [, farYear, rest] = /^([+-]\d{6,9})(-.*)/.exec(text) ?? [];
  if (farYear) {
    const cycles = Math.floor(Number(farYear) / GREGORIAN_CYCLE.years) - 6;
    const near = isoTime(`${Number(farYear) - cycles * GREGORIAN_CYCLE.years}${rest}`);
    if (near === undefined) return undefined;
    return timestampOfNanos(epochNanos(near) + BigInt(cycles * GREGORIAN_CYCLE.days) * BigInt(DAY * 1e6));
  }
  const match = /^([+-]?\d{4,6}-\d\d-(\d\d))(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.(\d{1,9}))?(Z|[+-]\d\d:\d\d)?)?$/.exec(
    text,
  );
  if (!match) return undefined;
  const [, date, day, time = '00:00', fraction = '', offset = ''] = match;
  const wall = Date.parse(`${date}T${time}Z`);
  if (new Date(wall).getUTCDate() !== Number(day)) return undefined;
  const instant = offset ? Date.parse(`${date}T${time}${offset}`) : zoneNamed().toInstant(wall);
  return timestampOf(instant, Number(fraction.padEnd(9, '0')));
}

const readers: Partial<Record<ValueType, (text: string) => Value | undefined>> = {
  Integer: parseLong,
  Number: (text) => (text === 'NaN' || (text.trim() && !Number.isNaN(Number(text))) ? Number(text) : undefined),
  BigNumber: (text) => Decimal.parse(text),
  Boolean: (text) => (/^(true|y|false|n)$/i.test(text) ? /^[ty]/i.test(text) : undefined),
  Date(text) {
    const time = isoTime(text);
    return time === undefined ? undefined : epochMillis(time);
  },
  Timestamp: isoTime,
  Binary: (text) => Buffer.from(text, 'base64'),
  'Internet Address': parseAddress,
};
