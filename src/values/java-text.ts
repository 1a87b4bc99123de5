import { dateFormatter } from './date-format.js';
import { javaDoubleText } from './digits.js';
import type { Field } from './field.js';
import { formatter } from './format.js';
import type { Value } from './value.js';

/** Kettle's getCompatibleString: an Integer, Number or Date is written in one fixed way, whatever its mask. */
export function compatibleFormatter(field: Field): (value: Value) => string | null {
  const { type } = field;
  if (type !== 'Integer' && type !== 'Number' && type !== 'Date') return formatter(field);
  const format =
    type === 'Date' ? dateFormatter('yyyy/MM/dd HH:mm:ss.SSS') : type === 'Number' ? javaDoubleText : String;
  return (value) => (value === null ? null : format(value as number));
}
