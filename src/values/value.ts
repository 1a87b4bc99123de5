import type { Decimal } from './decimal.js';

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

/** A 64-bit integer: a `number` within ±2^53 and a `bigint` only beyond, so `===` compares two of them. */
export type Long = number | bigint;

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

/** A value that cannot be converted or computed. `fieldName` reaches the error hop. */
export class ValueError extends Error {
  constructor(
    message: string,
    public fieldName?: string,
  ) {
    super(message);
  }
}
