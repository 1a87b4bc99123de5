import { asBuffer } from './byte-writer.js';
import { collator } from './collator.js';
import { converter } from './convert.js';
import type { Decimal } from './decimal.js';
import type { Field } from './field.js';
import { addressNumber } from './internet-address.js';
import { platform } from './platform.js';
import { compareIgnoringCase, foldCase, trim } from './text.js';
import { compareTimestamps } from './timestamp.js';
import type { Value } from './value.js';

export type Comparator<T = Value> = (a: T, b: T) => number;

const natural = <T>(a: T, b: T): number => (a < b ? -1 : a > b ? 1 : 0);

/** Java's Double.compare: -0 is below 0, and NaN equals itself and is above everything. */
export function compareDoubles(a: number, b: number): number {
  if (a < b) return -1;
  if (a > b) return 1;
  if (Object.is(a, b)) return 0;
  return Number.isNaN(a) || Object.is(b, -0) ? (Number.isNaN(b) ? -1 : 1) : -1;
}

function stringComparator(field: Field): Comparator<string> {
  const uncollated = field.caseInsensitive ? compareIgnoringCase : natural<string>;
  const compare = field.collation >= 0 ? collator(field.collation) : uncollated;
  return field.trim === 'none' ? compare : (a, b) => compare(trim(a, field.trim), trim(b, field.trim));
}

function typeComparator(field: Field): Comparator<never> {
  switch (field.type) {
    case 'String':
      return stringComparator(field);
    case 'Number':
      return compareDoubles;
    case 'BigNumber':
      if (field.scaleCounts) return (a: Decimal, b: Decimal) => a.compare(b) || a.scale - b.scale;
      return (a: Decimal, b: Decimal) => a.compare(b);
    case 'Timestamp':
      return compareTimestamps;
    case 'Binary':
      return (a: Uint8Array, b: Uint8Array) => {
        const at = a.findIndex((byte, i) => byte !== b[i]);
        const signed = (byte: number): number => (byte << 24) >> 24;
        return a.length - b.length || (at < 0 ? 0 : signed(a[at]) - signed(b[at]));
      };
    case 'Internet Address':
      return (a: string, b: string) => natural(addressNumber(a), addressNumber(b));
    default:
      return natural;
  }
}

/** Orders a field's values by its sort marks. Null is below everything, and two nulls are equal. */
export function comparator(field: Field): Comparator {
  const compare = typeComparator(field) as Comparator;
  const direction = field.descending ? -1 : 1;
  const alsoNull = field.type === 'String' && platform.emptyIsNull ? '' : null;
  return (a, b) => {
    const aIsNull = a === null || a === alsoNull;
    const bIsNull = b === null || b === alsoNull;
    return direction * (aIsNull || bIsNull ? Number(bIsNull) - Number(aIsNull) : compare(a, b)) + 0;
  };
}

/** Compares values of two fields. The right one takes the left one's type, but an Integer and a Number compare as Numbers. */
export function mixedComparator(left: Field, right: Field): Comparator {
  if (left.type === right.type) return comparator(left);
  if (left.type === 'Integer' && right.type === 'Number') {
    const reversed = mixedComparator(right, left);
    return (a, b) => 0 - reversed(b, a);
  }
  const compare = comparator(left);
  const convert = converter(right, left);
  return (a, b) => compare(a, convert(b));
}

/** A primitive that is the same Map key for two values exactly when they compare equal without a collator. */
export type Key = string | number | bigint | boolean | null;

export function keyMaker(field: Field): (value: Value) => Key {
  switch (field.type) {
    case 'String':
      return (value) => {
        if (value === null || (value === '' && platform.emptyIsNull && !field.emptyCounts)) return null;
        const text = trim(value as string, field.trim);
        return field.caseInsensitive ? foldCase(text) : text;
      };
    case 'Number':
      return (value) => (Object.is(value, -0) ? '-0' : (value as Key));
    case 'BigNumber':
      if (field.scaleCounts) return (value) => value && (value as Decimal).toJavaString();
      return (value) => value && (value as Decimal).stripZeros().toString();
    case 'Binary':
      return (value) => value && asBuffer(value as Uint8Array).toString('latin1');
    default:
      return (value) => value as Key;
  }
}
