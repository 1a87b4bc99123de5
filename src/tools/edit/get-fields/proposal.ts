// Proposes a type and mask for a column of texts. Unlike Spoon's guess, it is one under which no text loses anything.
import { Decimal } from '../../../values/decimal.js';
import { attempt } from '../../../values/errors.js';
import { field, type Field } from '../../../values/field.js';
import { formatter } from '../../../values/format.js';
import { parser } from '../../../values/parse.js';
import type { ValueType } from '../../../values/value.js';
import type { FoundField } from './source.js';

export type Proposal = Omit<FoundField, 'name'> & { type: ValueType };

/** A double keeps any number with this many digits. */
const SAFE_DIGITS = 15;
const LONG_DIGITS = 18;

/** Writes a number without trailing zeros, and with all the decimals that a double has. */
export const PLAIN_NUMBER_MASK = `0.${'#'.repeat(SAFE_DIGITS)}`;

const fieldOf = (proposal: Proposal): Field => field('sample', proposal.type, proposal as Partial<Field>);
const largest = (numbers: number[]): number => numbers.reduce((a, b) => Math.max(a, b), 0);

const dayMasks = [
  ...['yyyy-MM-dd', 'yyyy/MM/dd', 'yyyy.MM.dd', 'yyyy-M-d', 'yyyy/M/d'],
  ...['/', '-', '.'].flatMap((mark) =>
    ['dd/MM/yyyy', 'MM/dd/yyyy', 'd/M/yyyy', 'M/d/yyyy'].map((mask) => mask.replaceAll('/', mark)),
  ),
];
const clockMasks = ['HH:mm', 'H:mm', 'HH:mm:ss', 'H:mm:ss', 'HH:mm:ss.SSS'];
const dateProposals: Proposal[] = [
  ...dayMasks.flatMap((day) => [day, ...clockMasks.map((clock) => `${day} ${clock}`)]),
  ...clockMasks.map((clock) => `yyyy-MM-dd'T'${clock}`),
].map((mask) => ({ type: 'Date', mask }));
const timestampProposals = ['SSSSSS', 'SSSSSSSSS'].map((fraction): Proposal => ({
  type: 'Timestamp',
  mask: `yyyy-MM-dd HH:mm:ss.${fraction}`,
}));
const zonedProposals = ['', '.SSS'].map((fraction): Proposal => ({
  type: 'Date',
  mask: `yyyy-MM-dd'T'HH:mm:ss${fraction}XXX`,
}));

/** What stands between the numbers of a date or a mask. */
const shapeOf = (text: string): string => text.replace(/[\dyMdHmsS']+/g, '');

function writesBack(proposal: Proposal, texts: readonly string[]): boolean {
  const parse = parser(fieldOf(proposal));
  const format = formatter(fieldOf(proposal));
  return texts.every((text) => attempt(() => format(parse(text))) === text);
}

/** A time with an offset is written back in the local zone, so it is the instants that must agree. */
function keepsInstants(proposal: Proposal, texts: readonly string[]): boolean {
  const parse = parser(fieldOf(proposal));
  const isIso = (text: string): boolean => /^\d{4}-\d\d-\d\dT[\d:]{8}(\.\d{3})?(Z|[+-]\d\d:\d\d)$/.test(text);
  return texts.every((text) => isIso(text) && attempt(() => parse(text)) === Date.parse(text));
}

/** Dates in which the day could be the month stay text. */
export function dateProposal(texts: readonly string[]): Proposal | undefined {
  if (!texts.length) return undefined;
  const shape = shapeOf(texts[0]);
  const fitting = [...dateProposals, ...timestampProposals].filter(
    (each) => shapeOf(String(each.mask)) === shape && writesBack(each, texts),
  );
  const orders = new Set(fitting.map(({ mask }) => String(mask)[0]));
  if (orders.size > 1) return undefined;
  return fitting.at(0) ?? zonedProposals.find((each) => keepsInstants(each, texts));
}

function numberProposal(texts: readonly string[], [decimal, grouping]: string): Proposal | undefined {
  // A leading zero or a plus sign is a part of a code, which a number would lose.
  const form = new RegExp(`^-?(0|[1-9]\\d*|[1-9]\\d{0,2}([${grouping}]\\d{3})+)([${decimal}]\\d+)?$`);
  if (!texts.every((text) => form.test(text) && text !== '-0')) return undefined;
  const plain = texts.map((text) => text.replaceAll(grouping, '').replace(decimal, '.'));
  const decimals = plain.map((text) => text.split('.').at(1)?.length ?? 0);
  const digits = largest(plain.map((text) => text.replace(/\D/g, '').length));
  const most = largest(decimals);
  const isGrouped = texts.some((text) => text.includes(grouping));
  const whole = isGrouped ? '#,##0' : '0';

  let proposal: Proposal;
  if (most === 0) {
    // So long a whole number is a code.
    if (digits > LONG_DIGITS) return undefined;
    const mask = isGrouped ? { mask: whole, decimal, grouping } : { mask: '#' };
    proposal = { type: 'Integer', ...mask, length: Math.max(SAFE_DIGITS, digits), precision: 0 };
  } else {
    // Later steps round to the mask and the precision, so those are narrow only where every value has as many decimals.
    const size = decimals.every((count) => count === most)
      ? { mask: `${whole}.${'0'.repeat(most)}`, length: Math.max(SAFE_DIGITS, digits), precision: most }
      : { mask: `${whole}.${'#'.repeat(Math.max(SAFE_DIGITS, most))}` };
    proposal = { type: digits > SAFE_DIGITS ? 'BigNumber' : 'Number', decimal, grouping, ...size };
  }

  const parse = parser(fieldOf(proposal));
  const isKept = (text: string, index: number): boolean => {
    const value = attempt(() => parse(text)) as number | bigint | Decimal | undefined;
    return Decimal.parse(String(value))?.compare(Decimal.parse(plain[index]) as Decimal) === 0;
  };
  return texts.every(isKept) ? proposal : undefined;
}

/** A number such as 1.234 could be a thousand or one. Only other values, or the format of the file, can decide. */
function eitherNumberProposal(texts: readonly string[], prefersPoint: boolean): Proposal | undefined {
  const withPoint = numberProposal(texts, '.,');
  const withComma = numberProposal(texts, ',.');
  if (!withPoint || !withComma) return withPoint ?? withComma;
  return prefersPoint || !texts.some((text) => /[.,]/.test(text)) ? withPoint : undefined;
}

/** It has no length, since a text output would cut longer values to that of the sample, and pad shorter ones. */
export const TEXT: Proposal = { type: 'String' };

/** With `prefersPoint`, a number that can be read with a decimal point is read so. */
export function proposalFor(cells: readonly string[], prefersPoint = false): Proposal {
  const distinct = [...new Set(cells)].filter(Boolean);
  const texts = distinct.map((text) => text.replace(/^ +| +$/g, '')).filter(Boolean);
  if (!texts.length) return TEXT;
  const typed: Proposal | undefined = texts.every((text) => /^(y|n|true|false)$/i.test(text))
    ? { type: 'Boolean' }
    : (eitherNumberProposal(texts, prefersPoint) ?? dateProposal(texts));
  if (!typed) return TEXT;
  return distinct.some((text) => /^ | $/.test(text)) ? { ...typed, trim: 'both' } : typed;
}
