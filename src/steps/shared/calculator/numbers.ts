import { constants } from 'node:buffer';
import { TEXT_TOO_LONG } from '../../../values/errors.js';
import type { Column } from '../../../values/layout.js';
import { platform } from '../../../values/platform.js';
import { roundingNumbered, type RoundingMode } from '../../../values/rounding.js';
import { isNumericType, ValueError, type ValueType } from '../../../values/value.js';
import { arithmeticOf, type Arithmetic, type Numeric } from './arithmetic.js';
import {
  binary,
  unary,
  wholeNumber,
  type CalculatorFunction,
  type Formula,
  type Operands,
  type Reader,
} from './formula.js';

type Compile = (
  math: Arithmetic<Numeric>,
  read: (column: Column) => Reader<Numeric>,
  operands: Operands,
) => Reader<Numeric>;

function inType(type: ValueType, operands: Operands, compile: Compile): Formula {
  const math = arithmeticOf(type, operands.variables);
  const { name } = operands.a.field;
  const refuse = (): never => {
    throw new ValueError(`"${operands.result.name}" cannot be calculated from "${name}", which is a ${type}.`, name);
  };
  const read = (column: Column): Reader<Numeric> => column.readerAs(type) as Reader<Numeric>;
  return { type, compute: math ? compile(math, read, operands) : unary(operands.a.reader(), refuse) };
}

/** A function that works in the type of field A, to which the other fields are converted first. */
const numeric = (compile: Compile, defaultType: ValueType = 'Number'): CalculatorFunction => ({
  defaultType,
  compile: (operands) => inType(operands.a.field.type, operands, compile),
});

/** Uses `special` where it gives a formula for the operands' types, and `general` otherwise. */
const withSpecialCase = (
  general: CalculatorFunction,
  special: (operands: Operands) => Formula | undefined,
): CalculatorFunction => ({
  ...general,
  compile: (operands) => special(operands) ?? general.compile(operands),
});

const operator =
  (name: 'add' | 'subtract' | 'multiply' | 'divide' | 'remainder'): Compile =>
  (math, read, { a, b }) =>
    binary(read(a), read(b), math[name]);

/** Adding concatenates Strings, and is a logical "or" for Booleans. */
function addNonNumbers(columns: Column[]): Formula | undefined {
  const { type } = columns[0].field;
  const fold = <T>(readers: Reader<T>[], join: (a: T, b: T) => T): Reader<T> =>
    readers.reduce((a, b) => binary(a, b, join));

  if (type === 'String') {
    const readers = columns.map((each) => each.readerAs(type));
    return { type, compute: fold(readers, (a, b) => a + b) };
  }
  if (type === 'Boolean') {
    const readers = columns.map((each) => each.readerAs(type));
    return { type, compute: fold(readers, (a, b) => a || b) };
  }
  return undefined;
}

/** As in Kettle, adding a text that is empty, and not null, leaves the number as it is. */
const addText: Compile = ({ add }, read, { a, b }) => {
  const readA = read(a);
  const readB = read(b);
  const readText = b.reader();
  return (row) => {
    const first = readA(row);
    if (first === null) return null;
    const second = readB(row);
    if (second !== null) return add(first, second);
    return readText(row) === null ? null : first;
  };
};

/** Multiplying a String by a number repeats it. */
function repeated({ a, b, result }: Operands): Formula | undefined {
  const text = b.field.type === 'String' ? b : a;
  const count = b.field.type === 'String' ? a : b;
  if (text.field.type !== 'String' || !isNumericType(count.field.type)) return undefined;

  function repeat(value: string, times: number): string {
    if (value.length * times <= constants.MAX_STRING_LENGTH) return times < 0 ? value : value.repeat(times);
    throw new ValueError(
      `"${result.name}" would be "${text.field.name}" ${times} times over. ${TEXT_TOO_LONG}`,
      result.name,
    );
  }
  return { type: 'String', compute: binary(text.readerAs('String'), wholeNumber(count), repeat) };
}

const withPercent = (name: 'add' | 'subtract'): CalculatorFunction =>
  numeric(({ [name]: combine, multiply, divide, hundred }, read, { a, b }) =>
    binary(read(a), read(b), (base, percent) => combine(base, divide(multiply(base, percent), hundred))),
  );

const toWhole = (mode: RoundingMode): CalculatorFunction =>
  numeric(({ round }, read, { a }) => unary(read(a), (value) => round(value, 0, mode)), 'Integer');

const toPlaces = (modeOf: () => RoundingMode): CalculatorFunction =>
  numeric(({ round }, read, { a, b }) => {
    const mode = modeOf();
    return binary(read(a), wholeNumber(b), (value, places) => round(value, places, mode));
  });

const modeIn = (column: Column): Reader<RoundingMode> =>
  unary(column.readerAs('Number'), (number) => roundingNumbered(Math.trunc(number)));

/** For a Number, uses a function on doubles as Java does. That is faster, and keeps the sign of a zero. */
const withDoubleCase = (general: CalculatorFunction, apply: (value: number) => number): CalculatorFunction =>
  withSpecialCase(general, ({ a }) =>
    a.field.type === 'Number' ? { type: 'Number', compute: unary(a.readerAs('Number'), apply) } : undefined,
  );

export const numberFunctions = {
  ADD: withSpecialCase(
    numeric((math, read, operands) =>
      (operands.b.field.type === 'String' ? addText : operator('add'))(math, read, operands),
    ),
    ({ a, b }) => addNonNumbers([a, b]),
  ),
  ADD3: withSpecialCase(
    numeric(({ add }, read, { a, b, c }) => binary(binary(read(a), read(b), add), read(c), add)),
    ({ a, b, c }) => addNonNumbers([a, b, c]),
  ),
  SUBTRACT: withSpecialCase(numeric(operator('subtract')), (operands) =>
    isNumericType(operands.a.field.type) ? undefined : inType('Integer', operands, operator('subtract')),
  ),
  MULTIPLY: withSpecialCase(numeric(operator('multiply')), repeated),
  DIVIDE: numeric(operator('divide')),
  REMAINDER: {
    defaultType: 'Number',
    compile: (operands) => inType(operands.result.type, operands, operator('remainder')),
  },
  SQUARE: numeric(({ multiply }, read, { a }) => unary(read(a), (value) => multiply(value, value))),
  SQUARE_ROOT: numeric(({ ofDouble }, _, { a }) => unary(a.readerAs('Number'), (value) => ofDouble(Math.sqrt(value)))),
  PERCENT_1: numeric(({ multiply, divide, hundred }, read, { a, b }) =>
    binary(read(a), read(b), (part, whole) => divide(multiply(part, hundred), whole)),
  ),
  PERCENT_2: withPercent('subtract'),
  PERCENT_3: withPercent('add'),
  COMBINATION_1: numeric(({ add, multiply }, read, { a, b, c }) =>
    binary(read(a), binary(read(b), read(c), multiply), add),
  ),
  COMBINATION_2: numeric(({ ofDouble }, _, { a, b }) => {
    const side = (column: Column): Reader<number> =>
      a.field.type === 'Integer' ? wholeNumber(column) : column.readerAs('Number');
    return binary(side(a), side(b), (x, y) => ofDouble(Math.sqrt(x * x + y * y)));
  }),
  ABS: numeric(({ abs }, read, { a }) => unary(read(a), abs), 'Integer'),
  CEIL: withDoubleCase(toWhole('CEILING'), Math.ceil),
  FLOOR: withDoubleCase(toWhole('FLOOR'), Math.floor),
  ROUND_1: withDoubleCase(toWhole('HALF_CEILING'), (value) => (Math.round(value) || 0) + 0),
  ROUND_2: toPlaces(() =>
    /^ROUND_HALF_EVEN$/i.test(platform.property('ROUND_2_MODE')) ? 'HALF_EVEN' : 'HALF_CEILING',
  ),
  ROUND_STD_1: toWhole('HALF_UP'),
  ROUND_STD_2: toPlaces(() => 'HALF_UP'),
  ROUND_CUSTOM_1: numeric(({ round }, read, { a, b }) =>
    binary(read(a), modeIn(b), (value, mode) => round(value, 0, mode)),
  ),
  ROUND_CUSTOM_2: numeric(({ round }, read, { a, b, c }) => {
    const how = binary(wholeNumber(b), modeIn(c), (places, mode) => ({ places, mode }));
    return binary(read(a), how, (value, { places, mode }) => round(value, places, mode));
  }),
} satisfies Record<string, CalculatorFunction>;
