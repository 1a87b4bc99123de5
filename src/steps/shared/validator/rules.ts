import {
  expanded,
  fieldName,
  flag,
  group,
  infoStep,
  list,
  onlyIf,
  required,
  text,
  valueType,
  type SettingsOf,
} from '../../../sdk/index.js';
import { keyMaker, mixedComparator } from '../../../values/compare.js';
import { converter, isNull } from '../../../values/convert.js';
import { field, retyped, type Field } from '../../../values/field.js';
import { formatter } from '../../../values/format.js';
import { javaRegex } from '../../../values/regex.js';
import { isNumericType, ValueError, type Value } from '../../../values/value.js';

export const validationSettings = {
  title: text('validation_name', { label: 'Validation description', inject: 'NAME' }),
  name: fieldName('name', { label: 'Name of field to validate', inject: 'FIELD_NAME' }),
  allowsNull: flag('null_allowed', { label: 'Null allowed', inject: 'NULL_ALLOWED' }),
  onlyNull: flag('only_null_allowed', { label: 'Only null values allowed', inject: 'ONLY_NULL_ALLOWED' }),
  onlyDigits: flag('only_numeric_allowed', {
    label: 'Only numeric data expected',
    about: 'A value that is not of a numeric type must hold only digits.',
    inject: 'ONLY_NUMERIC_ALLOWED',
  }),
  type: valueType('data_type', {
    label: 'Data type',
    about: 'The type of the minimum, the maximum and the allowed values.',
    inject: 'DATA_TYPE',
  }),
  verifiesType: flag('data_type_verified', { label: 'Verify data type', inject: 'DATA_TYPE_VERIFIED' }),
  mask: text('conversion_mask', { label: 'Conversion mask', inject: 'CONVERSION_MASK', holds: 'mask' }),
  decimal: text('decimal_symbol', { label: 'Decimal Symbol', inject: 'DECIMAL_SYMBOL' }),
  grouping: text('grouping_symbol', { label: 'Grouping Symbol', inject: 'GROUPING_SYMBOL' }),
  minLength: expanded('min_length', { label: 'Min string length', inject: 'MIN_LENGTH' }),
  maxLength: expanded('max_length', { label: 'Max string length', inject: 'MAX_LENGTH' }),
  minimum: expanded('min_value', { label: 'Minimum value', inject: 'MIN_VALUE' }),
  maximum: expanded('max_value', { label: 'Maximum value', inject: 'MAX_VALUE' }),
  start: expanded('start_string', { label: 'Expected start string', inject: 'START_STRING' }),
  end: expanded('end_string', { label: 'Expected end string', inject: 'END_STRING' }),
  wrongStart: expanded('start_string_not_allowed', {
    label: 'Not allowed start string',
    inject: 'START_STRING_NOT_ALLOWED',
  }),
  wrongEnd: expanded('end_string_not_allowed', { label: 'Not allowed end string', inject: 'END_STRING_NOT_ALLOWED' }),
  pattern: expanded('regular_expression', {
    label: 'Regular expression expected to match',
    inject: 'REGULAR_EXPRESSION_EXPECTED',
  }),
  wrongPattern: expanded('regular_expression_not_allowed', {
    label: 'Regular expression not allowed to match',
    inject: 'REGULAR_EXPRESSION_NOT_ALLOWED',
  }),
  allowed: list(
    'allowed_value/value',
    { value: expanded('', { label: 'Allowed value' }) },
    { label: 'Allowed values' },
  ),
  source: onlyIf(
    flag('is_sourcing_values', { label: 'Read allowed values from another step', inject: 'SOURCING_VALUES' }),
    group('', {
      step: required(infoStep('sourcing_step', { label: 'The step to read from', inject: 'SOURCING_STEP_NAME' })),
      name: text('sourcing_field', {
        label: 'The field to read from',
        inject: 'SOURCING_FIELD',
        names: 'field',
        of: 'sourcing_step',
      }),
    }),
  ),
  code: expanded('error_code', { label: 'Error code', inject: 'ERROR_CODE' }),
  description: expanded('error_description', { label: 'Error description', inject: 'ERROR_CODE_DESCRIPTION' }),
};

export type Validation = SettingsOf<typeof validationSettings>;

/** Some values, and the field that gives their type. */
export interface Values {
  field: Field;
  values: Value[];
}

export interface Check {
  /** The number in Kettle's error code. */
  number: number;
  /** Completes "The value ...". */
  problem: string;
  fails: (value: Value) => boolean;
}

/** Reads a validation's limits or allowed values. */
export function constantsOf({ name, type, mask, decimal, grouping }: Validation, texts: string[]): Values {
  const own = field(name, type === 'None' ? 'String' : type, { mask, decimal, grouping });
  return { field: own, values: texts.filter(Boolean).map(converter(retyped(own, 'String'), own)) };
}

export const lengthsOf = ({ name, minLength, maxLength }: Validation): number[] =>
  [minLength, maxLength].map((length) => {
    if (!/^([+-]?\d+)?$/.test(length))
      throw new ValueError(`The length "${length}" for "${name}" is not a whole number.`);
    return Number(length || -1);
  });

/** The checks on a field's values, in Kettle's order. `streamed` holds the allowed values that another step sent, which replace the listed ones. */
export function checksOf(rule: Validation, tested: Field, streamed?: Values): Check[] {
  const checks: Check[] = [];
  const check = (isOn: unknown, number: number, problem: string, fails: Check['fails']): void => {
    if (isOn) checks.push({ number, problem, fails });
  };
  const format = formatter(tested);
  const checkText = (isOn: unknown, number: number, problem: string, fails: (text: string) => boolean): void =>
    check(isOn, number, problem, (value) => !isNull(value) && fails(format(value) as string));
  const checkLimit = (limit: string, number: number, problem: string, side: number): void => {
    const { field, values } = constantsOf(rule, [limit]);
    const compare = mixedComparator({ ...tested, descending: false }, field);
    check(limit, number, `${problem} ${limit}`, (value) => !isNull(value) && compare(value, values[0]) * side > 0);
  };

  const [minLength, maxLength] = lengthsOf(rule);
  const { type, start, end, wrongStart, wrongEnd } = rule;
  const listed = rule.allowed.map(({ value }) => value);
  const allowed = streamed ?? constantsOf(rule, listed);
  const isAllowed = membershipTest(tested, allowed);
  const pattern = javaRegex(rule.pattern, { whole: true });
  const wrongPattern = javaRegex(rule.wrongPattern, { whole: true });

  check(!rule.allowsNull, 1, 'is null', isNull);
  check(rule.onlyNull, 15, 'is not null', (value) => !isNull(value));
  check(
    rule.verifiesType && type !== 'None' && type !== tested.type,
    4,
    `is a ${tested.type}, not a ${type}`,
    () => true,
  );
  checkText(minLength >= 0, 3, `is shorter than ${minLength}`, (text) => text.length < minLength);
  checkText(maxLength >= 0, 2, `is longer than ${maxLength}`, (text) => text.length > maxLength);
  checkLimit(rule.minimum, 5, 'is below', -1);
  checkLimit(rule.maximum, 6, 'is above', 1);
  check(streamed ?? rule.allowed.length, 7, 'is not an allowed one', (value) => !isNull(value) && !isAllowed(value));
  checkText(rule.onlyDigits && !isNumericType(tested.type), 8, 'holds more than digits', (text) => /\D/.test(text));
  checkText(start, 9, `does not start with "${start}"`, (text) => !text.startsWith(start));
  checkText(end, 10, `does not end with "${end}"`, (text) => !text.endsWith(end));
  checkText(wrongStart, 11, `starts with "${wrongStart}"`, (text) => text.startsWith(wrongStart));
  checkText(wrongEnd, 12, `ends with "${wrongEnd}"`, (text) => text.endsWith(wrongEnd));
  checkText(rule.pattern, 13, `does not match ${rule.pattern}`, (text) => !pattern.test(text));
  checkText(rule.wrongPattern, 14, `matches ${rule.wrongPattern}`, (text) => wrongPattern.test(text));
  return checks;
}

function membershipTest(tested: Field, { field, values }: Values): (value: Value) => boolean {
  const common = tested.type === 'Integer' && field.type === 'Number' ? field : tested;
  const keyOf = keyMaker(common);
  const keys = new Set(values.map(converter(field, common)).map(keyOf));
  const convert = converter(tested, common);
  return (value) => keys.has(keyOf(convert(value)));
}
