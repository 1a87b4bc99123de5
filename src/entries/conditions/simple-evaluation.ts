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
import { comparisonSettings, itemsOf, meets, parseDouble } from '../shared/comparison.js';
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
  inlist: (value, operand) => itemsOf(operand).includes(value),
  notinlist: (value, operand) => !itemsOf(operand).includes(value),
} satisfies Record<string, (value: string, operand: string) => boolean>;

const schema = {
  source: choice('valuetype', ['field', 'variable'], { otherwise: 'field' }),
  field: usedIf(
    ({ source }: { source: string }) => source === 'field',
    required(expanded('fieldname', { about: 'A field of the first result row.' })),
  ),
  variable: usedIf(({ source }: { source: string }) => source === 'variable', required(text('variablename'))),
  onlyAsksIfSet: flag('successwhenvarset'),
  type: choice('fieldtype', ['string', 'number', 'datetime', 'boolean'], { otherwise: 'string' }),
  mask: expanded('mask', { default: 'M/d/yy, h:mm a' }),
  textCondition: choice('successcondition', Object.keys(textTests) as (keyof typeof textTests)[], {
    otherwise: 'equal',
  }),
  truth: choice('successbooleancondition', ['true', 'false'], { otherwise: 'true' }),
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

/** For `check`: tests a value that is sure to be read, so that only the settings can fail. */
function tryTest(settings: Settings): void {
  if (settings.source === 'variable' && settings.onlyAsksIfSet) return;
  holds(settings.type === 'datetime' ? dateFormatter(settings.mask)(0) : '0', settings);
}

function holds(value: string, settings: Settings): boolean {
  const { type, condition, operand, minimum, maximum } = settings;
  if (type === 'string') return textTests[settings.textCondition](value, operand);
  if (type === 'boolean') return isYes(value) === (settings.truth === 'true');
  const parse = type === 'number' ? parseDouble : dateParser(settings.mask);
  if (condition === 'between' && parse(minimum) >= parse(maximum))
    throw new Error(`The minimum, ${minimum}, is not below the maximum, ${maximum}.`);
  // Of a list of dates, Kettle reads only the first.
  if (type === 'datetime' && condition.endsWith('inlist'))
    return (parse(value) === parse(operand)) === (condition === 'inlist');
  return meets(parse(value), settings, parse);
}

function testVariable({ settings, variables }: EntryContext<Settings>): boolean {
  const { variable, type, textCondition, operand } = settings;
  if (!variable) throw new Error('No variable is named.');
  const isSet = variables.get(variable.trim().replace(/^(\$[{[]|%%)|([}\]]|%%)$/g, '')) !== undefined;
  if (settings.onlyAsksIfSet) return isSet;
  if (!isSet && type === 'string' && textCondition === 'equal' && !operand) return true;
  return holds(variables.expand(/\$[{[]|%%|[}\]]/.test(variable) ? variable : `\${${variable}}`), settings);
}

export default defineEntry({
  type: 'SIMPLE_EVAL',
  role: 'condition',
  summary: 'Tests a variable, or a field of the first result row.',
  settings: schema,
  check: ({ settings }) => tryTest(settings),
  run(context) {
    const { settings, result } = context;
    if (settings.source === 'variable') return testVariable(context);
    if (!result.rows.length) throw new Error('There is no result row to take the field from.');
    return holds(textOfField(result.rows[0], settings.field), settings);
  },
});
