import { Decimal } from '../../values/decimal.js';
import type { Field } from '../../values/field.js';
import { requireLong } from '../../values/long-range.js';
import { cellParser } from '../../values/parse.js';
import type { Value } from '../../values/value.js';
import { JsonNumber, jsonText, type Json } from './value.js';

/** Compiles the conversion of a JSON value to the type of a field. */
export function fieldValueReader(field: Field): (value: Json) => Value {
  const parse = cellParser(field, { trim: field.trim });
  // A JSON number always has a decimal point, whatever symbols the field has for text.
  const parsePlain = cellParser({ ...field, decimal: '.', grouping: ',' });
  const { name, type } = field;

  function integerOf(number: JsonNumber): Value {
    const exact = Decimal.parse(number.source);
    if (exact) requireLong(exact, name);
    return parsePlain(number.toString());
  }

  return (value) => {
    if (typeof value === 'string' || value === null) return parse(value);
    if (typeof value === 'number' || value instanceof JsonNumber) {
      if (type === 'Number') return typeof value === 'number' ? value : Number(value.source);
      if (type === 'Integer') return typeof value === 'number' ? value : integerOf(value);
      if (type === 'BigNumber') return Decimal.parse(value.toString()) ?? parsePlain(value.toString());
    }
    return parse(jsonText(value));
  };
}
