import { javaDoubleText } from '../../../values/digits.js';
import { field, type Field } from '../../../values/field.js';
import { formatter } from '../../../values/format.js';
import type { Long, Value } from '../../../values/value.js';

/** A key's text as Kettle matches it with a String: numbers and dates ignore their masks. */
export function compatibleText(source: Field): (value: Value) => string | null {
  if (source.type === 'Integer') return (value) => (value === null ? null : (value as Long).toString());
  if (source.type === 'Number') return (value) => (value === null ? null : javaDoubleText(value as number));
  return formatter(source.type === 'Date' ? field(source.name, 'Date', { mask: 'yyyy/MM/dd HH:mm:ss.SSS' }) : source);
}
