import { isNull } from './convert.js';
import type { Decimal } from './decimal.js';
import type { Field } from './field.js';
import { addressNumber } from './internet-address.js';
import { codeAt, trim } from './text.js';
import { epochMillis } from './timestamp.js';
import type { Long, Timestamp, Value, ValueType } from './value.js';

const nullHashes: Partial<Record<ValueType, number>> = {
  Boolean: 1,
  Date: 2,
  Number: 4,
  String: 8,
  Integer: 16,
  BigNumber: 32,
  Binary: 64,
  Timestamp: 128,
  'Internet Address': 256,
};

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

const mix = (hash: number, next: number): number => (Math.imul(hash, 31) + next) | 0;

const longHash = (value: Long): number =>
  typeof value === 'number' ? value ^ Math.floor(value / 2 ** 32) : Number(BigInt.asIntN(32, value ^ (value >> 32n)));

export function stringHash(text: string): number {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = mix(hash, codeAt(text, i));
  return hash;
}

function decimalHash(value: Decimal): number {
  const words: number[] = [];
  for (let rest = BigInt(value.abs().units); rest > 0n; rest >>= 32n) words.unshift(Number(rest & 0xffffffffn));
  return mix(Math.imul(words.reduce(mix, 0), value.sign), value.scale);
}

/** An IPv6 address is summed four signed bytes at a time. */
function addressHash(address: string): number {
  const number = addressNumber(address);
  if (!address.includes(':')) return Number(BigInt.asIntN(32, number));
  let hash = 0;
  for (let i = 0; i < 16; i++) hash += Number(BigInt.asIntN(8, number >> BigInt(8 * i))) << (8 * (i % 4));
  return hash | 0;
}

/** The hashCode of the Java object that Kettle holds. Partitions and stored hash columns depend on it. */
export function javaHash(value: Value, field: Field): number {
  if (isNull(value)) return nullHashes[field.type] ?? 0;
  switch (field.type) {
    case 'Boolean':
      return value ? 1231 : 1237;
    case 'Integer':
      return longHash(value as Long);
    case 'Date':
    case 'Timestamp':
      return longHash(epochMillis(value as Timestamp));
    case 'Number':
      // NaN has many bit patterns, and one hash.
      if (Number.isNaN(value)) return 0x7ff80000;
      double[0] = value as number;
      return halves[0] ^ halves[1];
    case 'BigNumber':
      return decimalHash(value as Decimal);
    case 'Binary':
      return new Int8Array(value as Uint8Array).reduce(mix, 1);
    case 'Internet Address':
      return addressHash(value as string);
    default:
      return stringHash(trim(value as string, field.trim));
  }
}
