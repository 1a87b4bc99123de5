import {
  choice,
  custom,
  flag,
  group,
  integer,
  list,
  readSettings,
  text,
  valueType,
  type Schema,
  type Setting,
  type SettingWriter,
  type SettingsScope,
} from '../../sdk/index.js';
import { find, findAll, type XmlNode } from '../../document/xml.js';
import { mixedComparator } from '../../values/compare.js';
import { converter } from '../../values/convert.js';
import { field, materialized, type Field } from '../../values/field.js';
import { COMPATIBLE_DATE, compatibleFormatter } from '../../values/java-text.js';
import { formatter } from '../../values/format.js';
import type { Layout } from '../../values/layout.js';
import { parser } from '../../values/parse.js';
import { platform } from '../../values/platform.js';
import { regexCache } from '../../values/regex.js';
import { ValueError, type Row, type Value, type ValueType } from '../../values/value.js';

const comparisons = ['=', '<>', '<', '<=', '>', '>='] as const;
const textTests = ['REGEXP', 'IN LIST', 'CONTAINS', 'STARTS WITH', 'ENDS WITH', 'LIKE'] as const;
const tests = [...comparisons, ...textTests, 'IS NULL', 'IS NOT NULL', 'TRUE'] as const;
const operators = ['-', 'OR', 'AND', 'OR NOT', 'AND NOT', 'XOR'] as const;

/** Kettle's Condition as plain data. It is one test, or has `parts` that are joined from left to right without precedence. */
export interface Condition {
  negated: boolean;
  /** How this part is joined to the parts before it. */
  operator: (typeof operators)[number];
  parts: Condition[];
  left: string;
  test: (typeof tests)[number];
  right: string;
  /** Used in place of the field `right`, unless its text is null. */
  constant?: {
    type: ValueType;
    text: string | null;
    mask: string;
    length: number;
    precision: number;
  };
}

export type Predicate = (row: Row) => boolean;

const conditionSettings = {
  negated: flag('negated', { label: 'NOT' }),
  operator: choice('operator', operators, { label: 'Operator', otherwise: '-' }),
  left: text('leftvalue', { label: 'Field' }),
  test: choice('function', tests, { label: 'Function', otherwise: '=' }),
  right: text('rightvalue', { label: 'Field to compare with' }),
};

const constantSettings = {
  type: valueType('type', { label: 'Type' }),
  text: text('text', { label: 'Value' }),
  isNull: flag('isnull', { label: 'Value is null' }),
  mask: text('mask', { label: 'Conversion format' }),
  length: integer('length', { label: 'Length' }),
  precision: integer('precision', { label: 'Precision' }),
};

/** A condition is written as a group whose parts are groups of the same kind. */
function conditionWriter(): SettingWriter {
  const schema: Schema = { ...conditionSettings, constant: group('value', constantSettings) };
  schema.parts = list('conditions/condition', schema);
  const { written, write } = group('compare/condition', schema) as SettingWriter;
  return { written, write };
}

/** The condition of Filter rows and Join rows. */
export const conditionSetting: Setting<Condition> = {
  ...custom(
    'compare/condition',
    'A test on a field, or several tests that are joined from left to right.',
    (node, scope) => {
      const element = find(node, 'compare/condition');
      return element ? readCondition(element, scope) : readKeys(findAll(node, 'compare/key'), scope);
    },
    conditionWriter(),
  ),
  label: 'The condition',
  isCondition: true,
  inject: 'CONDITION',
};

function readCondition(node: XmlNode, scope: SettingsScope): Condition {
  const value = find(node, 'value');
  const constant = value && readSettings(constantSettings, value, scope);
  return {
    ...readSettings(conditionSettings, node, scope),
    parts: findAll(node, 'conditions/condition').map((part) => readCondition(part, scope)),
    constant: constant && { ...constant, text: constant.isNull ? null : constant.text || null },
  };
}

const keySettings = {
  left: text('name', { label: 'Field' }),
  test: choice('condition', tests, { label: 'Function', otherwise: '=' }),
  right: text('field', { label: 'Field to compare with' }),
  value: text('value', { label: 'Value' }),
};

/** The oldest files have a list of keys instead. A row passes if it meets any of them. */
function readKeys(keys: XmlNode[], scope: SettingsScope): Condition {
  const empty: Condition = { negated: false, operator: 'OR', parts: [], left: '', test: '=', right: '' };
  const parts = keys.map((key): Condition => {
    const { value, ...tested } = readSettings(keySettings, key, scope);
    return {
      ...empty,
      ...tested,
      constant: { type: 'String', text: value || null, mask: '', length: -1, precision: -1 },
    };
  });
  return { ...empty, parts };
}

/** Whether nothing was filled in. Such a condition is false for every row. */
export const isEmptyCondition = ({ parts, left, test }: Condition): boolean =>
  !parts.length && !left && test !== 'TRUE';

/** For `check`: throws if the run would silently ignore the condition or a part of it. */
export function requireComplete(source: Condition): void {
  if (isEmptyCondition(source))
    throw new Error('The setting "leftvalue" of a condition is empty, so no row meets that.');
  if (source.parts.slice(1).some(({ operator }) => operator === '-'))
    throw new Error('A part of the condition has no "operator" to join it to those before, so the run leaves it out.');
  source.parts.forEach(requireComplete);
}

export const fieldsOfCondition = ({ parts, left, right }: Condition): string[] =>
  parts.length ? parts.flatMap(fieldsOfCondition) : [left, right].filter(Boolean);

/** Compiles a condition for rows of a layout, whose fields may be lazy. */
export function compileCondition(source: Condition, layout: Layout): Predicate {
  if (isEmptyCondition(source)) return () => false;
  const [first, ...others] = source.parts;
  const isMet = first
    ? others.reduce(
        (before, part) => joined(before, part.operator, compileCondition(part, layout)),
        compileCondition(first, layout),
      )
    : compileTest(source, layout);
  return source.negated ? (row): boolean => !isMet(row) : isMet;
}

function joined(a: Predicate, operator: Condition['operator'], b: Predicate): Predicate {
  const joins: Record<Condition['operator'], Predicate> = {
    '-': a,
    OR: (row) => a(row) || b(row),
    AND: (row) => a(row) && b(row),
    'OR NOT': (row) => a(row) || !b(row),
    'AND NOT': (row) => a(row) && !b(row),
    XOR: (row) => a(row) !== b(row),
  };
  return joins[operator];
}

interface Operand {
  field: Field;
  read: (row: Row) => Value;
  isConstant?: boolean;
}

function fieldOperand(name: string, layout: Layout): Operand {
  const column = layout.find(name);
  return {
    field: { ...materialized(column.field), descending: false },
    read: column.reader(),
  };
}

function rightOperand({ constant, right, left }: Condition, layout: Layout): Operand {
  if (right && !constant?.text) return fieldOperand(right, layout);
  if (!constant) throw new ValueError(`The condition on "${left}" has nothing to compare with.`, left);
  const { type, text, mask, length, precision } = constant;
  // The text is always in the same notation. The mask only says how to format the value when it is compared with a String.
  const notation = field(left, type, {
    decimal: '.',
    grouping: ',',
    trim: type === 'String' ? 'none' : 'both',
  });
  const written = type === 'Date' ? { ...notation, mask: COMPATIBLE_DATE } : notation;
  const value = text === null ? null : parser(written)(text);
  return {
    field: field(left, type, { mask, length, precision }),
    read: () => value,
    isConstant: true,
  };
}

function compileTest(source: Condition, layout: Layout): Predicate {
  const { test } = source;
  if (test === 'TRUE') return () => true;
  const left = fieldOperand(source.left, layout);
  const { read } = left;
  const alsoNull = platform.emptyIsNull ? '' : null;
  const isMissing = (value: Value): boolean => value === null || value === alsoNull;
  if (test === 'IS NULL') return (row) => isMissing(read(row));
  if (test === 'IS NOT NULL') return (row) => !isMissing(read(row));

  const right = rightOperand(source, layout);
  const textTest = textTests.find((each) => each === test);
  if (!textTest) return comparison(test as (typeof comparisons)[number], left, right);

  const leftText = compatibleFormatter(left.field);
  const rightText = (textTest === 'IN LIST' ? formatter : compatibleFormatter)(right.field);
  const matcherFor = matcherMaker(textTest, isMissing);
  const matcherOf = (row: Row): Matcher => {
    const text = rightText(right.read(row));
    return text === null ? (): boolean => false : matcherFor(text);
  };
  const constantMatcher = right.isConstant ? matcherOf([]) : undefined;
  return (row) => {
    const text = leftText(read(row));
    return text !== null && (constantMatcher ?? matcherOf(row))(text);
  };
}

function comparison(test: (typeof comparisons)[number], left: Operand, given: Operand): Predicate {
  const keepsType =
    given.field.type === left.field.type || (left.field.type === 'Integer' && given.field.type === 'Number');
  const converted = given.isConstant && !keepsType ? converter(given.field, left.field)(given.read([])) : undefined;
  const right = converted === undefined ? given : { field: left.field, read: (): Value => converted };
  const compare = mixedComparator(left.field, right.field);

  const a = left.read;
  const b = right.read;
  const predicates: Record<typeof test, Predicate> = {
    '=': (row) => compare(a(row), b(row)) === 0,
    '<>': (row) => compare(a(row), b(row)) !== 0,
    '<': (row) => compare(a(row), b(row)) < 0,
    '<=': (row) => compare(a(row), b(row)) <= 0,
    '>': (row) => compare(a(row), b(row)) > 0,
    '>=': (row) => compare(a(row), b(row)) >= 0,
  };
  return predicates[test];
}

type Matcher = (text: string) => boolean;

function matcherMaker(test: (typeof textTests)[number], isMissing: Matcher): (operand: string) => Matcher {
  switch (test) {
    case 'CONTAINS':
      return (part) => (text) => text.includes(part);
    case 'STARTS WITH':
      return (start) => (text) => text.startsWith(start);
    case 'ENDS WITH':
      return (end) => (text) => text !== '' && text.endsWith(end);
    case 'IN LIST':
      return (list) => {
        const items = list.split(/(?<!\\);/);
        if (items.at(-1) === '') items.pop();
        const members = new Set(items.map((item) => item.replaceAll('\\', '')));
        return (text) => members.has(text);
      };
    default: {
      const compile = regexCache({ whole: true });
      return (pattern) => {
        const regex = compile(test === 'LIKE' ? pattern.replaceAll('%', '.*').replaceAll('?', '.') : pattern);
        return (text) => !isMissing(text) && regex.test(text);
      };
    }
  }
}
