import { SHORT, stylePattern } from '../../../languages/shared/masks.js';
import { misplacedConverter } from '../../../values/convert.js';
import { Decimal } from '../../../values/decimal.js';
import { field, type Field } from '../../../values/field.js';
import { parseLong } from '../../../values/long.js';
import { parser } from '../../../values/parse.js';
import { isDateType, ValueError, type Value, type ValueType } from '../../../values/value.js';

const DATE_MASKS = ['yyyy/MM/dd HH:mm:ss', 'yyyy-MM-dd HH:mm:ss', 'yyyy/MM/dd', 'yyyy-MM-dd'];

/** Tries the locale's short format, as Kettle does. Then it tries the field's mask, the type's default mask and some common masks. */
function dateDefault(text: string, type: ValueType, target: Field): Value {
  for (const mask of [stylePattern(SHORT, SHORT), isDateType(target.type) ? target.mask : '', '', ...DATE_MASKS]) {
    try {
      return parser(field(target.name, type, { mask }))(text);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
    }
  }
  return null;
}

function declaredDefault(text: string, type: ValueType, target: Field): Value {
  if (type === 'Boolean') return /^(y|true)$/i.test(text);
  if (!text) return null;
  if (type === 'Integer') return parseLong(text) ?? null;
  if (type === 'Number') return Decimal.parse(text.trim())?.toNumber() ?? null;
  if (type === 'BigNumber') return Decimal.parse(text) ?? null;
  return isDateType(type) ? dateDefault(text, type, target) : parser(field(target.name, type))(text);
}

/** Converts a default to the type of its field. As in Kettle, text that is not valid for the declared type gives null. */
export function lookupDefault(text: string, type: ValueType, target: Field): Value {
  const value = declaredDefault(text, type, target);
  return value === null ? null : misplacedConverter(field(target.name, type), target)(value);
}
