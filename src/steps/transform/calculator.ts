import { find } from '../../document/xml.js';
import {
  choice,
  custom,
  defineStep,
  flag,
  integer,
  labelled,
  list,
  readsFile,
  text,
  valueType,
  type FieldFlow,
  type SettingsOf,
} from '../../sdk/index.js';
import { fetchingFiles } from '../../io/file-system/fetching.js';
import { converter } from '../../values/convert.js';
import { field, type Field } from '../../values/field.js';
import { valueWriter } from '../../values/format.js';
import { Column, picker, widener, type Layout } from '../../values/layout.js';
import { inTurn } from '../../values/unroll.js';
import { ValueError, type Row, type Value, type ValueType } from '../../values/value.js';
import { dateFunctions } from '../shared/calculator/dates.js';
import { fileFunctions, xmlFunctions } from '../shared/calculator/files.js';
import type { CalculatorFunction, Operands, Reader } from '../shared/calculator/formula.js';
import { calculationLabels } from '../shared/calculator/labels.js';
import { numberFunctions } from '../shared/calculator/numbers.js';
import { textFunctions } from '../shared/calculator/text.js';

const functions = {
  '-': { defaultType: 'None', compile: () => ({ type: 'None', compute: () => null }) },
  COPY_FIELD: { defaultType: 'None', compile: ({ a }) => ({ type: a.field.type, compute: a.reader() }) },
  NVL: {
    defaultType: 'None',
    compile({ a, b }) {
      const { type } = a.field;
      const first = a.readerAs(type);
      const second = b.readerAs(type);
      return { type, compute: (row) => first(row) ?? second(row) };
    },
  },
  ...numberFunctions,
  ...dateFunctions,
  ...textFunctions,
  ...fileFunctions,
  ...xmlFunctions,
} satisfies Record<string, CalculatorFunction>;

const lineSettings = {
  name: text('field_name', { label: 'New field', names: 'new field' }),
  operation: choice('calc_type', [...(Object.keys(functions) as (keyof typeof functions)[]), 'CONSTANT'], {
    label: 'Calculation',
    choiceLabels: calculationLabels,
  }),
  a: text('field_a', {
    label: 'Field A',
    about: 'An input field, or the result of an earlier line. For CONSTANT, it is the text of the constant.',
    names: 'field',
  }),
  b: text('field_b', { label: 'Field B', names: 'field' }),
  c: text('field_c', { label: 'Field C', names: 'field' }),
  type: valueType('value_type', { label: 'Value type' }),
  length: integer('value_length', { label: 'Length' }),
  precision: integer('value_precision', { label: 'Precision' }),
  isTemporary: flag('remove', {
    label: 'Remove',
    about: 'Later lines can use the result, but it is left out of the output.',
  }),
  mask: text('conversion_mask', { label: 'Conversion mask', holds: 'mask' }),
  predatesMasks: labelled(
    'Conversion mask (old files)',
    custom(
      'conversion_mask',
      'Old files lack this tag. An Integer result then has the mask `0`, and a Number the mask `0.0`.',
      (node) => !find(node, 'conversion_mask'),
    ),
  ),
  decimal: text('decimal_symbol', { label: 'Decimal symbol' }),
  grouping: text('grouping_symbol', { label: 'Grouping symbol' }),
  currency: text('currency_symbol', { label: 'Currency symbol' }),
};

type Line = SettingsOf<typeof lineSettings>;

const readsFiles = (lines: Line[]): boolean => lines.some(({ operation }) => operation in fileFunctions);

export default defineStep({
  type: 'Calculator',
  name: 'Calculator',
  kind: 'transform',
  summary: 'Adds fields that are calculated from others.',
  differences: [
    'ADD_DAYS and the other calculations that add to a date give null for a null date or amount. Kettle fails.',
    'For a day that has no midnight, REMOVE_TIME_FROM_DATE gives the first instant of the day. Kettle fails.',
    'ROUND_1, CEIL, FLOOR and ABS keep every digit of a BigNumber or Integer. Kettle loses the digits that do not fit in a double.',
    'A file that exists but cannot be read is an error. Kettle gives it a checksum of 0 or null.',
    'A calculation that lacks its field B or C is an error. Kettle can use a value that is left over from another one.',
    'USE_CDATA splits the section around a `]]>` in the text, which would otherwise end the section early.',
  ],
  traits: ['has independent copies'],
  settings: {
    lines: list('calculation', lineSettings, { label: 'Fields' }),
    failsIfNoFile: flag('failIfNoFile', { label: 'Throw an error on non existing files' }),
  },
  flow: ({ lines }) => ({ ...flowOf(lines), decides: [] }),
  effects: ({ lines }) => (readsFiles(lines) ? [readsFile()] : []),
  keepsLazy: true,
  checkFields({ settings: { lines }, input }) {
    const all = input.add(...lines.map(resultOf));
    for (const { operation, type, a, mask } of lines) {
      if (operation === 'CONSTANT' || type !== 'String' || !mask) continue;
      const { defaultType } = functions[operation];
      valueWriter(field(a, defaultType === 'None' ? all.find(a).field.type : defaultType, { mask }));
    }
  },
  layout({ settings: { lines }, input }) {
    // Finding the fields here lets `check` report a missing one.
    const all = input.add(...lines.map(resultOf));
    for (const line of lines) if (line.operation !== 'CONSTANT') operand(line, 'a', all, all.size);
    return input.add(...lines.filter((line) => !line.isTemporary).map(resultOf));
  },
  stateless: ({ settings, input, step }) =>
    readsFiles(settings.lines) ? undefined : calculator(settings, input, step.variables),
  create({ settings, input, step }) {
    const calculate = calculator(settings, input, step.variables);
    return { slowRow: (row) => fetchingFiles(step.files, () => calculate([...row])) };
  },
});

function calculator(
  { lines, failsIfNoFile }: { lines: Line[]; failsIfNoFile: boolean },
  input: Layout,
  variables: Operands['variables'],
): (row: Row) => Row {
  const all = input.add(...lines.map(resultOf));
  const calculations = lines.map((line, i) => {
    const result = all.fields[input.size + i];
    const column = (letter: 'a' | 'b' | 'c'): Column => operand(line, letter, all, input.size + i);
    const compute = compile(line, {
      get a() {
        return column('a');
      },
      get b() {
        return column('b');
      },
      get c() {
        return column('c');
      },
      hasC: line.c !== '',
      result,
      variables,
      failsIfNoFile,
    });
    const index = input.size + i;
    return (row: Row): unknown => (row[index] = compute(row));
  });

  const calculate = inTurn(calculations);
  const kept = all.fields.map((_, index) => index).filter((index) => !lines[index - input.size]?.isTemporary);
  const pick = kept.length < all.size ? picker(kept) : undefined;
  const widen = widener(input.size, all.size);
  return (given) => {
    const row = widen(given);
    calculate(row);
    return pick ? pick(row) : row;
  };
}

/** An operand may name an input field or the result of an earlier line, which stands for that line's own operands. */
function flowOf(lines: Line[]): FieldFlow {
  const operandsOf = ({ operation, a, b, c }: Line): string[] =>
    operation === 'CONSTANT' ? [] : [a, b, c].filter(Boolean);
  const sourcesByResult = new Map<string, string[]>();
  const makes: { name: string; from: string[] }[] = [];
  for (const line of lines) {
    const from = [...new Set(operandsOf(line).flatMap((name) => sourcesByResult.get(name.toLowerCase()) ?? name))];
    sourcesByResult.set(line.name.toLowerCase(), from);
    if (!line.isTemporary) makes.push({ name: line.name, from });
  }
  return { reads: lines.flatMap(operandsOf), makes };
}

/** The masks that results have in files from before Kettle had a mask for each line. */
const oldMasks: Partial<Record<ValueType, string>> = { Integer: '0', Number: '0.0' };

function resultType({ type, operation }: Line): ValueType {
  if (type !== 'None') return type;
  return operation === 'CONSTANT' ? 'String' : functions[operation].defaultType;
}

function resultOf(line: Line): Field {
  const { name, operation, length, precision, mask, decimal, grouping, currency } = line;
  const type = resultType(line);
  if (!name) throw new ValueError(`A line with the calculation ${operation} names no field for its result.`);
  if (type === 'None') throw new ValueError(`The field "${name}" needs a value type.`, name);

  const oldMask = line.predatesMasks ? oldMasks[line.type] : undefined;
  const notation = oldMask
    ? { mask: oldMask, decimal: decimal || '.', grouping: grouping || ',' }
    : { mask, decimal, grouping };
  return field(name, type, { length, precision, currency, ...notation, comments: operation });
}

/** As in Kettle, the result of this line or a later one reads as null. */
function operand(line: Line, letter: 'a' | 'b' | 'c', all: Layout, calculated: number): Column {
  if (!line[letter])
    throw new ValueError(`"${line.name}" needs a field ${letter.toUpperCase()} for ${line.operation}.`);
  const column = all.find(line[letter]);
  return column.index < calculated ? column : new Uncalculated(column.index, column.field);
}

class Uncalculated extends Column {
  override reader(): () => null {
    return () => null;
  }
}

function compile(line: Line, operands: Operands): Reader<Value> {
  const { result } = operands;
  const { mask, decimal, grouping, currency } = result;
  const conversionFrom = (type: Field['type']): ((value: Value) => Value) =>
    converter(field(result.name, type, { mask, decimal, grouping, currency }), result);
  if (line.operation === 'CONSTANT') {
    const constant = conversionFrom('String')(line.a || null);
    return () => constant;
  }
  const { type, compute } = functions[line.operation].compile(operands);
  if (type === result.type) return compute;
  const convert = conversionFrom(type);
  return (row) => convert(compute(row));
}
