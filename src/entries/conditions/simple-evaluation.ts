import {
  choice,
  defineEntry,
  expanded,
  flag,
  required,
  text,
  usedIf,
  type EntryContext,
  type SettingsOf,
} from '../../sdk/index.js';
import { dateFormatter } from '../../values/date-format.js';
import { dateMask } from '../../values/date-mask.js';
import { parseDate } from '../../values/date-parse.js';
import { isYes } from '../../values/platform.js';
import { javaRegex } from '../../values/regex.js';
import { epochMillis } from '../../values/timestamp.js';
import { comparisonSettings, splitList, meetsCondition, parseDouble } from '../shared/comparison.js';
import { textOfField } from '../shared/result-row.js';

const textTests = {
  equal: (value, operand) => value === operand,
  different: (value, operand) => value !== operand,
  contains: (value, operand) => value.includes(operand),
  notcontains: (value, operand) => !value.includes(operand),
  startswith: (value, operand) => value.startsWith(operand),
  notstatwith: (value, operand) => !value.startsWith(operand),
  endswith: (value, operand) => value.endsWith(operand),
  notendwith: (value, operand) => !value.endsWith(operand),
  regexp: (value, operand) => javaRegex(operand, { whole: true }).test(value),
  inlist: (value, operand) => splitList(operand).includes(value),
  notinlist: (value, operand) => !splitList(operand).includes(value),
} satisfies Record<string, (value: string, operand: string) => boolean>;

const schema = {
  source: choice('valuetype', ['field', 'variable'], { label: 'Evaluate', otherwise: 'field' }),
  field: usedIf(
    ({ source }: { source: string }) => source === 'field',
    required(expanded('fieldname', { label: 'Field name', about: 'It names a field of the first result row.' })),
  ),
  variable: usedIf(
    ({ source }: { source: string }) => source === 'variable',
    required(text('variablename', { label: 'Variable name' })),
  ),
  onlyTestsIfSet: usedIf(
    ({ source }: { source: string }) => source === 'variable',
    flag('successwhenvarset', {
      label: 'Success when variable set',
      about: 'Tests only whether the variable is set, whatever its value.',
    }),
  ),
  type: choice('fieldtype', ['string', 'number', 'datetime', 'boolean'], { label: 'Type', otherwise: 'string' }),
  mask: expanded('mask', { label: 'Mask', default: 'M/d/yy, h:mm a', holds: 'mask' }),
  textCondition: usedIf(
    ({ type }: { type: string }) => type === 'string',
    choice('successcondition', Object.keys(textTests) as (keyof typeof textTests)[], {
      label: 'Success condition',
      otherwise: 'equal',
      about: 'This condition applies to the type `string`.',
      choiceLabels: {
        notcontains: 'does not contain',
        startswith: 'starts with',
        notstatwith: 'does not start with',
        endswith: 'ends with',
        notendwith: 'does not end with',
        regexp: 'matches',
        inlist: 'in list',
        notinlist: 'not in list',
      },
    }),
  ),
  booleanCondition: usedIf(
    ({ type }: { type: string }) => type === 'boolean',
    choice('successbooleancondition', ['true', 'false'], {
      label: 'Success condition',
      otherwise: 'true',
      about: 'This condition applies to the type `boolean`.',
    }),
  ),
  ...comparisonSettings,
};
type Settings = SettingsOf<typeof schema>;

function dateParser(pattern: string): (text: string) => number {
  const mask = dateMask(pattern, { lenient: true });
  return (written) => {
    const date = parseDate(written, mask);
    if (date === undefined) throw new Error(`"${written}" is not a date of the form ${pattern}.`);
    return epochMillis(date);
  };
}

/** Runs the test on a value that is always valid, so that only the settings can make it throw. */
function checkSettings(settings: Settings): void {
  if (settings.source === 'variable' && settings.onlyTestsIfSet) return;
  passesTest(settings.type === 'datetime' ? dateFormatter(settings.mask)(0) : '0', settings);
}

function passesTest(value: string, settings: Settings): boolean {
  const { type, condition, operand, minimum, maximum } = settings;
  if (type === 'string') return textTests[settings.textCondition](value, operand);
  if (type === 'boolean' && !value) throw new Error('An empty value is neither true nor false.');
  if (type === 'boolean') return isYes(value) === (settings.booleanCondition === 'true');
  const parse = type === 'number' ? parseDouble : dateParser(settings.mask);
  if (condition === 'between' && parse(minimum) >= parse(maximum))
    throw new Error(`The minimum, ${minimum}, is not below the maximum, ${maximum}.`);
  // Of a list of dates, Kettle reads only the first.
  if (type === 'datetime' && condition.endsWith('inlist'))
    return (parse(value) === parse(operand)) === (condition === 'inlist');
  return meetsCondition(parse(value), settings, parse);
}

function testVariable({ settings, variables }: EntryContext<Settings>): boolean {
  const { variable, type, textCondition, operand } = settings;
  if (!variable) throw new Error('No variable is named.');
  const bareName = variable.trim().replace(/^(\$[{[]|%%)|([}\]]|%%)$/g, '');
  const isSet = variables.get(bareName) !== undefined;
  if (settings.onlyTestsIfSet) return isSet;

  if (!isSet && type === 'string' && textCondition === 'equal' && !operand) return true;
  const isReference = /\$[{[]|%%|[}\]]/.test(variable);
  return passesTest(variables.expand(isReference ? variable : `\${${variable}}`), settings);
}

export default defineEntry({
  type: 'SIMPLE_EVAL',
  name: 'Simple evaluation',
  role: 'condition',
  summary: 'Tests a variable, or a field of the first result row.',
  differences: ['A regular expression that does not parse fails the entry. In Kettle, it crashes the job.'],
  settings: schema,
  check: ({ settings }) => checkSettings(settings),
  run(context) {
    const { settings, result } = context;
    if (settings.source === 'variable') return testVariable(context);
    if (!result.rows.length) throw new Error('There is no result row to take the field from.');
    return passesTest(textOfField(result.rows[0], settings.field), settings);
  },
});
