import { converter } from '../../values/convert.js';
import { Decimal } from '../../values/decimal.js';
import { UnsupportedError } from '../../values/errors.js';
import { field, type Field } from '../../values/field.js';
import type { Column, Layout } from '../../values/layout.js';
import { requireLong } from '../../values/long-range.js';
import { ValueError, type Long, type Row, type Value, type ValueType } from '../../values/value.js';
import { dateFunctions } from './functions/dates.js';
import type { Evaluate, Library } from './functions/define.js';
import { logicFunctions } from './functions/logic.js';
import { numberFunctions } from './functions/numbers.js';
import { textFunctions } from './functions/text.js';
import { parseFormula, type Term } from './parse.js';
import { fail, FormulaDate, IntegerValue } from './values.js';

const library: Library = { ...numberFunctions, ...logicFunctions, ...textFunctions, ...dateFunctions };

/** Functions of Kettle's formula library that samovar does not have. */
const unsupportedFunctions = new Set([
  'HASCHANGED',
  'INDEX',
  'LOOKUP',
  'MESSAGE',
  'NORMALIZEARRAY',
  'SEQUENCEQUOTER',
  'CNUMBER',
  'CDATE',
  'CSTRING',
]);

function fieldReader(column: Column): Evaluate {
  const { type } = column.field;
  // Kettle gives a formula the text of a Timestamp.
  if (type === 'String' || type === 'Timestamp') return column.readerAs('String');
  const read = column.reader();
  if (type !== 'Integer' && type !== 'Date') return read as Evaluate;
  return (row) => {
    const value = read(row);
    if (value === null) return null;
    return type === 'Date' ? new FormulaDate(value as number) : new IntegerValue(value as Long, 0);
  };
}

function compileTerm(term: Term, layout: Layout): Evaluate {
  if (term.kind === 'constant') return () => term.value;
  // As in Kettle, a missing field is an error only if it is evaluated. `find` throws that error.
  if (term.kind === 'field')
    return layout.has(term.name) ? fieldReader(layout.find(term.name)) : () => layout.find(term.name).index;
  const { name, terms } = term;
  if (name === 'ISREF' && terms.length === 1) return () => terms[0].kind === 'field';
  if (unsupportedFunctions.has(name)) throw new UnsupportedError(`The formula function ${name}`);
  if (!Object.hasOwn(library, name)) fail(`There is no formula function ${name}.`);
  const { minArguments, maxArguments, compile } = library[name];
  if (terms.length < minArguments || terms.length > maxArguments)
    fail(`The formula function ${name} cannot take ${terms.length} argument${terms.length === 1 ? '' : 's'}.`);
  return compile(terms.map((each) => compileTerm(each, layout)));
}

/** Compiles a formula over the fields of `layout`. The result is converted to the type of `target`. */
export function compileFormula(text: string, layout: Layout, target: Field): (row: Row) => Value {
  const evaluate = compileTerm(parseFormula(text), layout);
  const converterFrom = (type: ValueType): ((value: Value) => Value) => converter(field(target.name, type), target);
  const [ofText, ofDouble, ofWhole, ofDecimal, ofDate] = (
    ['String', 'Number', 'Integer', 'BigNumber', 'Date'] as const
  ).map(converterFrom);
  const requireType = (type: ValueType, value: Value): Value =>
    target.type === type ? value : fail(`The result is a ${type}, and the field is of type ${target.type}.`);

  function result(row: Row): Value {
    const value = evaluate(row);
    if (value === null || value === undefined) return null;
    if (value instanceof IntegerValue) return ofWhole(value.units);
    if (value instanceof Decimal) return ofDecimal(target.type === 'Integer' ? requireLong(value, target.name) : value);
    if (typeof value === 'string') return ofText(value);
    if (typeof value === 'number') return ofDouble(value);
    if (typeof value === 'boolean') return requireType('Boolean', value);
    if (value instanceof FormulaDate) return ofDate(value.time);
    return Array.isArray(value) ? fail('The result is a list.') : requireType('Binary', value);
  }

  return (row) => {
    try {
      return result(row);
    } catch (error) {
      throw error instanceof ValueError
        ? new ValueError(`The formula for "${target.name}" failed: ${error.message}`, target.name)
        : error;
    }
  };
}
