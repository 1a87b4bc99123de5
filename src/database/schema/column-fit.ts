// Whether a field's values fit a column, as far as their types, lengths and precisions tell.
import type { Field } from '../../values/field.js';
import { isDateType, isNumericType } from '../../values/value.js';
import { isIntegerColumn, type SqlColumn, type SqlType } from '../encoding/columns.js';
import type { ParameterType } from '../encoding/parameters.js';
import { CLOB } from '../sql/script-format.js';

export interface Misfit {
  /** Whether every value fails, and not only some. */
  isCertain: boolean;
  /** It completes "The field ...". */
  reason: string;
  /** A field whose column type would hold both the old values and the new. */
  wider?: Field;
}

/** The digits of the largest value of each type. */
const INTEGER_DIGITS: Partial<Record<SqlType, number>> = {
  tinyint: 3,
  smallint: 5,
  integer: 10,
  bigint: 19,
  'unsigned bigint': 20,
};

const holdsNumbers = (column: SqlColumn): boolean =>
  isIntegerColumn(column) || column.type === 'decimal' || column.type === 'float';

const holdsTimes = ({ type }: SqlColumn): boolean => type === 'date' || type === 'timestamp';

function numberMisfit(field: Field, column: SqlColumn): Misfit | undefined {
  const scale = Math.max(column.scale, 0);
  const digits = INTEGER_DIGITS[column.type] ?? (column.type === 'decimal' ? column.size - scale : -1);
  if (digits < 0 || field.length < 1) return undefined;
  const decimals = field.type === 'Integer' ? 0 : Math.max(field.precision, 0);
  const wholeDigits = field.length - decimals;
  const precision = Math.max(decimals, scale);
  const length = Math.max(wholeDigits, digits) + precision;
  const wider: Field = { ...field, type: precision ? 'BigNumber' : 'Integer', length, precision };
  if (wholeDigits > digits)
    return { isCertain: false, reason: `has up to ${wholeDigits} whole digits, and the column holds ${digits}`, wider };
  if (decimals > scale)
    return { isCertain: false, reason: `has ${decimals} decimals, and the column rounds to ${scale}`, wider };
  return undefined;
}

/** `sentAs` is how the connection sends the field. */
export function misfitOf(field: Field, sentAs: ParameterType, column: SqlColumn): Misfit | undefined {
  const { type, length } = field;
  if (type === 'String' && column.type === 'text') {
    if (column.size < 1 || length <= column.size || length >= CLOB) return undefined;
    const reason = `has up to ${length} characters, and the column holds ${column.size}`;
    return { isCertain: false, reason, wider: field };
  }
  if (type === 'String' && (holdsNumbers(column) || holdsTimes(column)))
    return { isCertain: false, reason: `is a String, which the server must convert to the type ${column.type}` };
  if (type === 'Boolean' && sentAs === 'text' && (holdsNumbers(column) || column.type === 'boolean')) {
    const reason = 'is sent as Y or N, since the connection\'s "Supports the boolean data type" is off';
    return { isCertain: true, reason };
  }
  if (isDateType(type) && holdsNumbers(column))
    return { isCertain: true, reason: `is a ${type}, and the column holds numbers` };
  if (isNumericType(type) && holdsTimes(column) && column.textFormat !== 'year')
    return { isCertain: false, reason: 'is a number, and the column holds dates' };
  return isNumericType(type) ? numberMisfit(field, column) : undefined;
}
