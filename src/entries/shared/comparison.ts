import { choice, expanded, type SettingsOf } from '../../sdk/index.js';

/** The settings with which an entry tests a number or a date. */
export const comparisonSettings = {
  condition: choice(
    'successnumbercondition',
    ['equal', 'different', 'smaller', 'smallequal', 'greater', 'greaterequal', 'between', 'inlist', 'notinlist'],
    {
      label: 'Success condition',
      otherwise: 'equal',
      choiceLabels: {
        equal: '=',
        different: '<>',
        smaller: '<',
        smallequal: '<=',
        greater: '>',
        greaterequal: '>=',
        inlist: 'in list',
        notinlist: 'not in list',
      },
    },
  ),
  operand: expanded('comparevalue', {
    label: 'Value',
    about: 'For `inlist` and `notinlist`, it is a list with commas between its items.',
  }),
  minimum: expanded('minvalue', { label: 'Min' }),
  maximum: expanded('maxvalue', { label: 'Max' }),
};

/** Whether a value meets the condition. `parse` reads each operand that the condition uses. */
export function meetsCondition(
  value: number,
  { condition, operand, minimum, maximum }: SettingsOf<typeof comparisonSettings>,
  parse: (text: string) => number,
): boolean {
  if (condition === 'between') return value >= parse(minimum) && value <= parse(maximum);
  if (condition === 'inlist' || condition === 'notinlist')
    return splitList(operand).some((item) => parse(item) === value) === (condition === 'inlist');
  const other = parse(operand);
  return {
    equal: value === other,
    different: value !== other,
    smaller: value < other,
    smallequal: value <= other,
    greater: value > other,
    greaterequal: value >= other,
  }[condition];
}

/** The trimmed items of a comma-separated list. Commas at its end add no items. */
export const splitList = (list: string): string[] =>
  list
    .replace(/,+$/, '')
    .split(',')
    .map((item) => item.trim());

/** Reads a number as Java's `Double.parseDouble` does. */
export function parseDouble(text: string): number {
  const [, digits] = /^\s*([+-]?(?:NaN|Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?))[dDfF]?\s*$/.exec(text) ?? [];
  if (!digits) throw new Error(`"${text}" is not a number.`);
  return Number(digits);
}
