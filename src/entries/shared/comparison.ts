import { choice, expanded, type SettingsOf } from '../../sdk/index.js';

/** The tags with which an entry tests a number or a date. */
export const comparisonSettings = {
  condition: choice(
    'successnumbercondition',
    ['equal', 'different', 'smaller', 'smallequal', 'greater', 'greaterequal', 'between', 'inlist', 'notinlist'],
    { otherwise: 'equal' },
  ),
  operand: expanded('comparevalue'),
  minimum: expanded('minvalue'),
  maximum: expanded('maxvalue'),
};

/** Whether a value meets the condition. `parse` reads each operand that the condition uses. */
export function meets(
  value: number,
  { condition, operand, minimum, maximum }: SettingsOf<typeof comparisonSettings>,
  parse: (text: string) => number,
): boolean {
  if (condition === 'between') return value >= parse(minimum) && value <= parse(maximum);
  if (condition === 'inlist' || condition === 'notinlist')
    return itemsOf(operand).some((item) => parse(item) === value) === (condition === 'inlist');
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

/** The trimmed items of a list. Commas at its end add none. */
export const itemsOf = (list: string): string[] =>
  list
    .replace(/,+$/, '')
    .split(',')
    .map((item) => item.trim());

/** Java's Double.parseDouble. */
export function parseDouble(text: string): number {
  const [, digits] = /^\s*([+-]?(?:NaN|Infinity|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?))[dDfF]?\s*$/.exec(text) ?? [];
  if (!digits) throw new Error(`"${text}" is not a number.`);
  return Number(digits);
}
