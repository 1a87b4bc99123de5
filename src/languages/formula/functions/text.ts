import { charsetNamed } from '../../../values/charset.js';
import { defaultLocaleCode } from '../../../values/locale.js';
import { formatDecimal, formatDouble } from '../../../values/number-format.js';
import type { NumberMask } from '../../../values/number-mask.js';
import { regexCache } from '../../../values/regex.js';
import { isWhitespace, trim } from '../../../values/text.js';
import { datePattern, GENERAL_NUMBER, numberPattern, stylesOf } from '../../shared/masks.js';
import {
  decimalOfInteger,
  fail,
  FormulaDate,
  integerOf,
  logicalOf,
  isLogical,
  numberOf,
  textOf,
  type Operand,
  type PresentOperand,
} from '../values.js';
import { nonBlankValues, strict, type FormulaFunction, type Library } from './define.js';

const MAX_LENGTH = 2 ** 28;

const onText = (work: (text: string) => Operand): FormulaFunction => strict(1, 1, (text) => work(textOf(text)));
const onTexts = (work: (a: string, b: string) => Operand): FormulaFunction =>
  strict(2, 2, (a, b) => work(textOf(a), textOf(b)));

function atLeast(minimum: number, value: PresentOperand): number {
  const number = integerOf(value);
  return number >= minimum ? number : fail(`A position or length of ${number} is too low.`);
}

const searchFunction = (fold: (text: string) => string): FormulaFunction =>
  strict(2, 3, (part, text, from = 1) => {
    const place = fold(textOf(text)).indexOf(fold(textOf(part)), atLeast(1, from) - 1);
    return place < 0 ? fail(`"${textOf(part)}" is not in "${textOf(text)}".`) : decimalOfInteger(place + 1);
  });

function substitute(text: PresentOperand, part: PresentOperand, other: PresentOperand, which?: PresentOperand): string {
  const wanted = which === undefined ? undefined : atLeast(1, which);
  const replacement = textOf(other);
  let count = 0;
  return textOf(part)
    ? textOf(text).replaceAll(textOf(part), (found) => (++count === (wanted ?? count) ? replacement : found))
    : textOf(text);
}

const formatNumber = (value: PresentOperand, mask: NumberMask): string =>
  typeof value === 'number' ? formatDouble(value, mask) : formatDecimal(numberOf(value), mask);

function formatValue(value: PresentOperand, pattern?: PresentOperand): string {
  if (pattern === undefined || typeof value === 'string' || isLogical(value)) return textOf(value);
  if (value instanceof FormulaDate) return datePattern(textOf(pattern)).format(value.time);
  return formatNumber(value, numberPattern(textOf(pattern)));
}

function withDecimals(value: PresentOperand, pattern: string, places?: PresentOperand): string {
  const decimals = places === undefined ? undefined : Math.max(0, Math.min(integerOf(places), 340));
  const mask = numberPattern(pattern);
  return formatNumber(value, decimals === undefined ? mask : { ...mask, minDecimals: decimals, maxDecimals: decimals });
}

/** Trims a text, and keeps only the first blank of each run. */
function withSingleBlanks(text: string): string {
  const trimmed = trim(text, 'both');
  const isBlankAt = (at: number): boolean => isWhitespace(trimmed.charCodeAt(at));
  return trimmed.replace(/[\s\x1c-\x1f]/g, (blank, at: number) => (isBlankAt(at) && isBlankAt(at - 1) ? '' : blank));
}

function urlEncode(text: PresentOperand, charset: PresentOperand = 'UTF-8'): string {
  const { encode } = charsetNamed(textOf(charset));
  return textOf(text).replace(/[^\w.*!~'()-]+/g, (run) =>
    encode(run).toString('hex').toUpperCase().replace(/../g, '%$&'),
  );
}

const character = (highest: number): FormulaFunction =>
  strict(1, 1, (code) =>
    atLeast(0, code) <= highest
      ? String.fromCodePoint(integerOf(code))
      : fail(`There is no character ${textOf(code)}.`),
  );
const code = onText((text) => decimalOfInteger(text.codePointAt(0) ?? fail('The text is empty.')));
const regexOf = regexCache();

function csvText(
  list: PresentOperand,
  quotes: PresentOperand = false,
  separator: PresentOperand = ',',
  quote: PresentOperand = '"',
): string {
  const quoteText = logicalOf(quotes) ? textOf(quote) : '';
  return nonBlankValues([list])
    .map((item) => quoteText + textOf(item).replaceAll(quoteText, () => quoteText + quoteText) + quoteText)
    .join(textOf(separator));
}

function csvArray(
  text: PresentOperand,
  quotes: PresentOperand = false,
  separator: PresentOperand = ',',
  quote: PresentOperand = '"',
): string[] {
  const quoteText = textOf(quote);
  const parts = textOf(text).split(textOf(separator));
  if (!logicalOf(quotes)) return parts;
  // A part with an odd number of quotes continues in the next part.
  for (let i = 0; i < parts.length - 1;)
    if (parts[i].split(quoteText).length % 2) i++;
    else parts.splice(i, 2, parts[i] + textOf(separator) + parts[i + 1]);
  return parts.map((cell) =>
    cell.startsWith(quoteText)
      ? cell.slice(quoteText.length, -quoteText.length).replaceAll(quoteText + quoteText, () => quoteText)
      : cell,
  );
}

export const textFunctions: Library = {
  '&': onTexts((a, b) => a + b),
  CONCATENATE: strict(1, Infinity, (...values) => nonBlankValues(values).map(textOf).join('')),
  LEN: onText((text) => decimalOfInteger(text.length)),
  UPPER: onText((text) => text.toUpperCase()),
  LOWER: onText((text) => text.toLowerCase()),
  PROPER: onText((text) => text.replace(/(?<!\p{L})\p{L}/gu, (letter) => letter.toUpperCase())),
  TRIM: onText(withSingleBlanks),
  CLEAN: onText((text) => text.replace(/[\p{Cc}\p{Cn}]/gu, '')),
  ASC: onText((text) => text.replace(/[\uff01-\uff5e\u3000]/g, (wide) => wide.normalize('NFKC'))),
  T: strict(1, 1, (value) => (typeof value === 'string' ? value : '')),
  LEFT: strict(1, 2, (text, count = 1) => textOf(text).slice(0, atLeast(0, count))),
  RIGHT: strict(1, 2, (text, count = 1) => textOf(text).substring(textOf(text).length - atLeast(0, count))),
  MID: strict(3, 3, (text, from, count) =>
    textOf(text)
      .slice(atLeast(1, from) - 1)
      .slice(0, atLeast(0, count)),
  ),
  REPLACE: strict(4, 4, (text, from, count, other) => {
    const start = atLeast(1, from) - 1;
    return textOf(text).slice(0, start) + textOf(other) + textOf(text).slice(start + atLeast(0, count));
  }),
  REPT: strict(2, 2, (text, count) =>
    (textOf(text).length || 1) * atLeast(0, count) < MAX_LENGTH
      ? textOf(text).repeat(integerOf(count))
      : fail(`REPT cannot repeat a text ${textOf(count)} times: it would be too long.`),
  ),
  SUBSTITUTE: strict(3, 4, substitute),
  FIND: searchFunction((text) => text),
  SEARCH: searchFunction((text) => text.toLowerCase()),
  STRINGCOUNT: onTexts((text, part) => decimalOfInteger(part ? text.split(part).length - 1 : 0)),
  EXACT: onTexts((a, b) => a === b),
  BEGINSWITH: onTexts((text, part) => text.startsWith(part)),
  ENDSWITH: onTexts((text, part) => text.endsWith(part)),
  CONTAINS: onTexts((text, part) => text.includes(part)),
  LIKE: onTexts((text, pattern) => regexOf(pattern.replace(/%|(?<!\.)\*/g, '.*')).test(text)),
  CHAR: character(255),
  UNICHAR: character(0x10ffff),
  CODE: code,
  UNICODE: code,
  TEXT: strict(1, 2, formatValue),
  FIXED: strict(1, 3, (value, places?: PresentOperand, isPlain = false) =>
    withDecimals(value, logicalOf(isPlain) ? '0.###' : GENERAL_NUMBER, places),
  ),
  DOLLAR: strict(1, 2, (value, places?: PresentOperand) =>
    withDecimals(value, stylesOf(defaultLocaleCode()).currency, places),
  ),
  URLENCODE: strict(1, 2, urlEncode),
  CSVTEXT: strict(1, 4, csvText),
  CSVARRAY: strict(1, 4, csvArray),
};
