import { Decimal } from '../../../values/decimal.js';
import { ValueError, type Row } from '../../../values/value.js';
import {
  asNumber,
  compare,
  decimalOfInteger,
  fail,
  integerOf,
  isLogical,
  logicalOf,
  textOf,
  type Operand,
} from '../values.js';
import {
  flattened,
  lazy,
  nonBlankValues,
  strict,
  type Evaluate,
  type FormulaFunction,
  type Library,
} from './define.js';

/** AND and OR stop at the first argument that decides the result. */
const shortCircuiting = (outcome: boolean): FormulaFunction =>
  lazy(1, Infinity, (terms) => (row) => {
    for (const term of terms) {
      const value = term(row);
      if (value === undefined) return undefined;
      if (logicalOf(value) === outcome) return outcome;
    }
    return !outcome;
  });

const FAILED = Symbol('failed');

function attempt(term: Evaluate, row: Row): Operand | typeof FAILED {
  try {
    return term(row);
  } catch (error) {
    if (error instanceof ValueError) return FAILED;
    throw error;
  }
}

const typeTest = (matches: (value: Operand | typeof FAILED) => boolean): FormulaFunction =>
  lazy(
    1,
    1,
    ([term]) =>
      (row) =>
        matches(attempt(term, row)),
  );
/** A test that, like most functions, passes #N/A on. */
const valueTest = (matches: (value: Operand) => boolean): FormulaFunction =>
  onAny(1, 1, ([value]) => (value === undefined ? value : matches(value)));
const onAny = (least: number, most: number, work: (values: Operand[]) => Operand): FormulaFunction =>
  lazy(least, most, (terms) => (row) => work(terms.map((term) => term(row))));
const counting = (counts: (value: Operand) => boolean, most = Infinity): FormulaFunction =>
  onAny(1, most, (values) => decimalOfInteger(flattened(values).filter(counts).length));
const isBlank = (value: unknown): value is null | undefined => value === null || value === undefined;

export const logicFunctions: Library = {
  TRUE: strict(0, 0, () => true),
  FALSE: strict(0, 0, () => false),
  NA: strict(0, 0, () => undefined),
  NULL: strict(0, 0, () => null),
  ERROR: strict(1, 2, (message) => fail(textOf(message))),
  AND: shortCircuiting(false),
  OR: shortCircuiting(true),
  NOT: valueTest((value) => !logicalOf(value ?? null)),
  XOR: strict(1, Infinity, (...values) => values.filter(logicalOf).length % 2 === 1),
  IF: lazy(2, 3, ([condition, ifTrue, ifFalse = (): Operand => false]) => (row) => {
    const value = condition(row);
    if (value === undefined) return undefined;
    return logicalOf(value) ? ifTrue(row) : ifFalse(row);
  }),
  IFNA: lazy(
    2,
    2,
    ([term, other]) =>
      (row) =>
        term(row) ?? other(row),
  ),
  CHOOSE: lazy(3, Infinity, (terms) => (row) => {
    const number = terms[0](row);
    if (isBlank(number)) return undefined;
    const chosen = integerOf(number) > 0 ? terms.at(integerOf(number)) : undefined;
    return chosen ? chosen(row) : fail(`CHOOSE has no value number ${textOf(number)}.`);
  }),
  IN: strict(2, Infinity, (value, ...others) => nonBlankValues(others).some((other) => compare(value, other) === 0)),
  ISBLANK: typeTest((value) => value === undefined),
  ISNA: typeTest(isBlank),
  ISERR: typeTest((value) => value === FAILED),
  ISERROR: typeTest((value) => value === FAILED || value === undefined),
  ISLOGICAL: valueTest(isLogical),
  ISTEXT: typeTest((value) => typeof value === 'string'),
  ISNONTEXT: typeTest((value) => typeof value !== 'string'),
  ISNUMBER: valueTest((value) => typeof value === 'number' || value instanceof Decimal),
  COUNT: counting((value) => !isBlank(value) && asNumber(value) !== undefined),
  COUNTA: counting((value) => !isBlank(value)),
  COUNTBLANK: counting(isBlank, 1),
  '{}': onAny(0, Infinity, (values) => values),
  ARRAYCONCATENATE: onAny(1, Infinity, flattened),
  ARRAYCONTAINS: strict(2, Infinity, (list, ...wanted) =>
    wanted.every((value) => nonBlankValues([list]).some((item) => compare(item, value) === 0)),
  ),
  ARRAYLEFT: strict(1, 2, (list, count = 1) => flattened([list]).slice(0, integerOf(count))),
  ARRAYMID: strict(3, 3, (list, from, count) =>
    flattened([list])
      .slice(integerOf(from) - 1)
      .slice(0, integerOf(count)),
  ),
  ARRAYRIGHT: strict(1, 2, (list, count = 1) => flattened([list]).reverse().slice(0, integerOf(count)).reverse()),
};
