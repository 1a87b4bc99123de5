import { dateFormatter, javaDateMask } from './date-format.js';
import { dateMask } from './date-mask.js';
import type { Decimal } from './decimal.js';
import { javaDoubleText } from './digits.js';
import type { Field } from './field.js';
import { formatter } from './format.js';
import type { Timestamp, Value } from './value.js';

export const COMPATIBLE_DATE = 'yyyy/MM/dd HH:mm:ss.SSS';

/** Kettle's getCompatibleString: an Integer, Number or Date is written in one fixed way, whatever its mask. */
export function compatibleFormatter(field: Field): (value: Value) => string | null {
  const { type } = field;
  if (type !== 'Integer' && type !== 'Number' && type !== 'Date') return formatter(field);
  const formatNumber = type === 'Number' ? javaDoubleText : String;
  const format = type === 'Date' ? dateFormatter(COMPATIBLE_DATE) : formatNumber;
  return (value) => (value === null ? null : format(value as number));
}

/** Java's toString of a value, which uses no mask. */
export function nativeFormatter(field: Field): (value: Value) => string | null {
  const format = nativeFormat(field) as (value: Value) => string;
  return (value) => (value === null ? null : format(value));
}

function nativeFormat(field: Field): (value: never) => string | null {
  switch (field.type) {
    case 'Number':
      return javaDoubleText;
    case 'BigNumber':
      return (value: Decimal) => value.toJavaString();
    case 'Date':
      return dateFormatter(javaDateMask());
    case 'Timestamp': {
      const format = dateFormatter(dateMask('yyyy-MM-dd HH:mm:ss.SSSSSSSSS', { fractional: true }));
      return (value: Timestamp) => format(value).replace(/0{1,8}$/, '');
    }
    case 'Binary':
      return formatter(field);
    default:
      return String;
  }
}
