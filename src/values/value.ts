import type { Decimal } from './decimal.js';
import type { Long } from './long.js';

export { ValueError } from './errors.js';
export type { Long };

export const valueTypes = [
  'None',
  'Number',
  'String',
  'Date',
  'Boolean',
  'Integer',
  'BigNumber',
  'Serializable',
  'Binary',
  'Timestamp',
  'Internet Address',
] as const;
export type ValueType = (typeof valueTypes)[number];

/** Epoch milliseconds as a `number`; epoch nanoseconds as a `bigint` only where a millisecond is too coarse. */
export type Timestamp = number | bigint;

/** How each type is held. Values are never changed in place. */
export interface ValueOfType {
  None: string;
  Number: number;
  String: string;
  /** Epoch milliseconds. */
  Date: number;
  Boolean: boolean;
  Integer: Long;
  BigNumber: Decimal;
  Serializable: string;
  Binary: Uint8Array;
  Timestamp: Timestamp;
  /** As Java prints it. */
  'Internet Address': string;
}

export type Value = ValueOfType[ValueType] | null;

/** One value per field of its layout, no more and no fewer. */
export type Row = Value[];

/** The type that a Kettle file means by a name in any case; unknown names are `None`. */
export function valueTypeNamed(name: string): ValueType {
  const wanted = name.toLowerCase();
  return valueTypes.find((type) => type.toLowerCase() === wanted) ?? 'None';
}

export const isNumericType = (type: ValueType): boolean =>
  type === 'Integer' || type === 'Number' || type === 'BigNumber';

export const isDateType = (type: ValueType): boolean => type === 'Date' || type === 'Timestamp';
