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
import {
  fail,
  FieldBoolean,
  FormulaDate,
  isLogical,
  logicalOf,
  numberOf,
  ownText,
  tuned,
  type Operand,
} from './values.js';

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

/** Kettle's library does not look at further arguments of these functions. Of all others, it refuses them. */
const IGNORES_FURTHER =
  /^(NOW|TODAY|YESTERDAY|NULL|IF|IFNA|IS(BLANK|LOGICAL|TEXT|NONTEXT|NUMBER|EVEN|ODD)|ABS|EVEN|ODD|VALUE|N|LEN|TRIM|T|(UNI)?(CHAR|CODE)|TEXT|URLENCODE)$/;

const GIVES_TEXT =
  /^(&|CONCATENATE|UPPER|LOWER|PROPER|TRIM|CLEAN|T|LEFT|RIGHT|MID|REPLACE|REPT|SUBSTITUTE|TEXT|FIXED|DOLLAR|NA|NULL)$/;

function fieldReader(column: Column): Evaluate {
  const { type } = column.field;
  // Kettle gives a formula the text of a Timestamp.
  const read = type === 'String' || type === 'Timestamp' ? column.readerAs('String') : column.reader();
  return (row) => {
    const value = read(row);
    if (value === null) return undefined;
    if (type === 'Integer') return new Decimal(value as Long, 0);
    if (type === 'Boolean') return value ? FieldBoolean.yes : FieldBoolean.no;
    return type === 'Date' ? new FormulaDate(value as number) : (value as Operand);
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
  if (terms.length < minArguments || (terms.length > maxArguments && !IGNORES_FURTHER.test(name)))
    fail(`The formula function ${name} cannot take ${terms.length} argument${terms.length === 1 ? '' : 's'}.`);
  return compile(terms.slice(0, maxArguments).map((each) => compileTerm(each, layout)));
}

/** Whether every result of a formula is text or null. */
export function givesText(term: Term, layout: Layout): boolean {
  if (term.kind === 'constant') return !(term.value instanceof Decimal);
  if (term.kind === 'field') return !layout.has(term.name) || layout.find(term.name).field.type === 'String';
  const results = { IF: term.terms.slice(1), CHOOSE: term.terms.slice(1), IFNA: term.terms }[term.name];
  return results ? results.every((each) => givesText(each, layout)) : GIVES_TEXT.test(term.name);
}

/**
 * Compiles a formula over the fields of `layout`. The result is converted to the type of `target`. As in Kettle, if the
 * first result for a String field is text or null, later numbers and dates get Java's own text, and not that of a mask.
 */
export function compileFormula(text: string, layout: Layout, target: Field): (row: Row) => Value {
  const evaluate = compileTerm(parseFormula(text), layout);
  const converterFrom = (type: ValueType): ((value: Value) => Value) => converter(field(target.name, type), target);
  const [ofText, ofDecimal, ofDate] = (['String', 'BigNumber', 'Date'] as const).map(converterFrom);
  const requireType = (type: ValueType, value: Value): Value =>
    target.type === type ? value : fail(`The result is a ${type}, and the field is of type ${target.type}.`);

  function ofNumber(value: Decimal): Value {
    // A double has too few digits for the rounding to show.
    if (target.type === 'Number') return ofDecimal(value);
    return ofDecimal(target.type === 'Integer' ? requireLong(tuned(value), target.name) : tuned(value));
  }

  let startedAsText = target.type === 'String' ? undefined : false;
  function result(row: Row): Value {
    const value = evaluate(row);
    startedAsText ??= value === null || value === undefined || typeof value === 'string';
    if (value === null || value === undefined) return null;
    if (startedAsText) return ownText(value);
    if (value instanceof Decimal) return ofNumber(value);
    if (typeof value === 'string') return ofText(value);
    if (typeof value === 'number') return target.type === 'Number' ? value : ofNumber(numberOf(value));
    if (isLogical(value)) return requireType('Boolean', logicalOf(value));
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
