import { platform } from './platform.js';
import type { Trim } from './text.js';
import type { ValueType } from './value.js';

/** A column of a stream: plain data, never changed in place. Text settings are '' when unset. */
export interface Field {
  readonly name: string;
  readonly type: ValueType;
  /** -1 when unset. */
  readonly length: number;
  /** -1 when unset. */
  readonly precision: number;
  /** Java's DecimalFormat or SimpleDateFormat pattern. */
  readonly mask: string;
  readonly decimal: string;
  readonly grouping: string;
  readonly currency: string;
  readonly trim: Trim;
  readonly encoding: string;
  /** The locale of month and day names. */
  readonly locale: string;
  readonly zone: string;
  readonly lenientDate: boolean;
  readonly lenientNumber: boolean;
  /** Whether its text is padded to `length`. */
  readonly padded: boolean;
  /** The marks that a sort leaves, by which later steps compare. */
  readonly caseInsensitive: boolean;
  readonly descending: boolean;
  /** Java's Collator strength, 0 to 3; -1 compares code units. */
  readonly collation: number;
  /** Whether, as a key, the BigNumber 1.5 differs from 1.50, as it does in Kettle's hash tables. */
  readonly scaleCounts?: boolean;
  /** Whether, as a key, an empty string differs from null, as it does where Kettle compares their bytes. */
  readonly emptyCounts?: boolean;
  /** Whether a Date was read from a database. Users' code then gets a `java.sql.Timestamp`, whose text is another. */
  readonly isFromDatabase?: boolean;
  /** Set under lazy conversion: rows hold the source's text, and this String field says how it is written. */
  readonly lazy: Field | undefined;
  /** The mask that a CSV or fixed input read it with. With any other mask, Kettle writes a Number with all its decimals. */
  readonly sourceMask: string | undefined;
  /** Kettle's note on where it came from: a database column's label, or the Calculator's operation. */
  readonly comments: string;
  /** The last step that changed the field's metadata. It is unset until a step does, and '' where Kettle names none. */
  readonly origin?: string;
}

const builtInMasks: Partial<Record<ValueType, string>> = {
  Integer: '####0;-####0',
  Number: '####0.0#########;-####0.0#########',
  BigNumber: '######0.0###################;-######0.0###################',
  Date: 'yyyy/MM/dd HH:mm:ss.SSS',
  Timestamp: 'yyyy/MM/dd HH:mm:ss.SSSSSSSSS',
};

export function defaultMask(type: ValueType): string {
  return platform.property(`KETTLE_DEFAULT_${type.toUpperCase()}_FORMAT`) || (builtInMasks[type] ?? '');
}

/**
 * A new field. As in Kettle, a numeric one starts with its type's default mask, which outranks its length;
 * giving `mask: ''` clears that.
 */
export function field(name: string, type: ValueType, details: Partial<Field> = {}): Field {
  const numeric = type === 'Integer' || type === 'Number' || type === 'BigNumber';
  return {
    length: -1,
    precision: -1,
    mask: numeric ? defaultMask(type) : '',
    decimal: type === 'BigNumber' ? '.' : '',
    grouping: '',
    currency: '',
    trim: 'none',
    encoding: '',
    locale: '',
    zone: '',
    lenientDate: false,
    lenientNumber: platform.isOn('KETTLE_LENIENT_STRING_TO_NUMBER_CONVERSION'),
    padded: false,
    caseInsensitive: false,
    descending: false,
    collation: -1,
    lazy: undefined,
    sourceMask: undefined,
    comments: '',
    ...details,
    name,
    type,
  };
}

/** The same field as another type. Its mask and symbols stay, and govern the next conversion. */
export function retyped(original: Field, type: ValueType): Field {
  const precision = original.type === 'Integer' ? 0 : original.precision;
  return { ...original, type, precision, lazy: undefined, padded: false, descending: false };
}

/** The field once its lazy text has been converted. */
export function materialized(original: Field): Field {
  return original.lazy ? { ...original, lazy: undefined } : original;
}
