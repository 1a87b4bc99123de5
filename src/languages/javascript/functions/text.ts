import { charsetNamed } from '../../../values/charset.js';
import { cdata, escapeHtml, escapeSql, escapeXml, unescapeHtml, unescapeXml } from '../../../values/escape.js';
import { passesLuhn } from '../../../values/luhn.js';
import { formatDecimal, formatDouble } from '../../../values/number-format.js';
import { trim } from '../../../values/text.js';
import { digitsOnly, initCap, withoutDigits } from '../../../values/words.js';
import { JavaDate } from '../../jdk/dates.js';
import { parsedLiteral } from '../../jdk/formats.js';
import { equal } from '../../jdk/objects.js';
import { patternOf } from '../../jdk/regex.js';
import { substring } from '../../jdk/strings.js';
import { orElse, withoutLineBreaks } from '../../kettle/utilities.js';
import { GENERAL_NUMBER, numberPattern } from '../../shared/masks.js';
import { JavaObject, unwrap } from '../interop/java-object.js';
import { wrap } from '../interop/wrap.js';
import { LargeNumber } from '../large-numbers.js';
import { builtin, builtins, language, type ScriptValue } from './builtin.js';

type Declared = ReturnType<typeof builtin>;

const onText = (work: (text: string) => string): Declared =>
  builtin({ takes: [1], ifNull: null, isText: true }, (text: ScriptValue) => work(String(text)));
/** Defines a function that treats null as the string "null". */
const onAnyText = (work: (text: string) => string, ifEmpty: string | null = ''): Declared =>
  builtin({ takes: [1] }, (value: ScriptValue) => {
    const text = String(value);
    return text ? work(text) : ifEmpty;
  });
const onNumber = (work: (number: number) => unknown, ifNull: unknown): Declared =>
  builtin({ takes: [1], ifNull }, (number: ScriptValue) => work(Number(number)));

/** The filler is never cut, so the result can be longer than requested. */
const padding = (join: (text: string, padding: string) => string): Declared =>
  builtin({ takes: [3], ifNull: null, isText: true }, (text: ScriptValue, filler: ScriptValue, size: ScriptValue) => {
    const missing = Math.trunc(Number(size)) - String(text).length;
    if (missing > 0 && !String(filler)) throw new RangeError('The filler is empty.');
    return join(String(text), missing > 0 ? String(filler).repeat(Math.ceil(missing / String(filler).length)) : '');
  });

const rounded = (number: ScriptValue): number => Math.round(Number(number)) || 0;
const isSpace = (code: number): boolean => code === 32 || (code >= 9 && code <= 13);

function substr(value: ScriptValue, from: ScriptValue, ...count: ScriptValue[]): string {
  const text = String(value);
  const start = rounded(from);
  const end = count.length ? start + Math.max(0, rounded(count[0])) : Infinity;
  return substring(text, start, Math.min(text.length, end));
}

/** A Date field is not a number here, although it acts as one in comparisons and arithmetic. */
const isNum = (value: unknown): boolean =>
  value instanceof LargeNumber ||
  (!(value instanceof JavaObject && unwrap(value) instanceof JavaDate) && !Number.isNaN(Number(value)));

function replace(text: ScriptValue, ...pairs: ScriptValue[]): string {
  if (pairs.length % 2) throw new TypeError('The function replace takes a replacement for each pattern.');
  let result = String(text);
  for (let i = 0; i < pairs.length; i += 2)
    result = patternOf(String(pairs[i])).replaceAll(result, String(pairs[i + 1]));
  return result;
}

function decode(value: unknown, ...cases: unknown[]): unknown {
  for (let i = 0; i < cases.length - 1; i += 2) if (equal(unwrap(cases[i]), unwrap(value))) return cases[i + 1];
  return cases.length % 2 ? cases.at(-1) : value;
}

function num2str(
  number: ScriptValue | LargeNumber,
  pattern: ScriptValue = GENERAL_NUMBER,
  locale?: ScriptValue,
): string {
  const mask = numberPattern(String(pattern), language(locale));
  if (number instanceof LargeNumber) return formatDecimal(number.decimal, mask);
  if (Number.isNaN(Number(number))) throw new TypeError(`num2str: ${number} is not a number.`);
  return formatDouble(Number(number), mask);
}

function str2num(
  text: ScriptValue | LargeNumber,
  pattern?: ScriptValue,
  locale?: ScriptValue,
): number | LargeNumber | null {
  if (text instanceof LargeNumber) return text;
  if (pattern !== undefined && String(text) === 'null') return null;
  const mask = numberPattern(String(pattern ?? GENERAL_NUMBER), language(locale));
  return Number(parsedLiteral(pattern === undefined ? trim(String(text), 'left') : String(text), mask));
}

function isCodepage(text: ScriptValue, name: ScriptValue): boolean {
  return orElse(
    () =>
      !charsetNamed(String(name))
        .decode(charsetNamed('').encode(String(text)))
        .includes('\uFFFD'),
    false,
  );
}

/** The functions on text and numbers. */
export const textFunctions = builtins({
  upper: onText((text) => text.toUpperCase()),
  lower: onText((text) => text.toLowerCase()),
  trim: onText((text) => trim(text, 'both')),
  ltrim: onText((text) => trim(text, 'left', isSpace)),
  rtrim: onText((text) => trim(text, 'right', isSpace)),
  removeCRLF: onText(withoutLineBreaks),
  isEmpty: builtin({ takes: [1] }, (text: ScriptValue | null) => String(defined(text) ?? '') === ''),
  isMailValid: builtin({ takes: [1] }, (text: ScriptValue | null) =>
    ['@', '.'].every((sign) => String(defined(text)).includes(sign)),
  ),
  LuhnCheck: builtin({ takes: [1] }, (digits: ScriptValue) => String(digits) === '' || passesLuhn(String(digits))),
  initCap: onAnyText(initCap),
  getDigitsOnly: onAnyText(digitsOnly, null),
  removeDigits: onAnyText(withoutDigits, null),
  escapeXml: onAnyText(escapeXml),
  escapeHtml: onAnyText(escapeHtml),
  escapeSQL: onAnyText(escapeSql),
  unEscapeXml: onAnyText(unescapeXml),
  unEscapeHtml: onAnyText(unescapeHtml),
  protectXMLCDATA: onAnyText(cdata),
  lpad: padding((text, padding) => padding + text),
  rpad: padding((text, padding) => text + padding),
  fillString: builtin({ takes: [2], ifNull: null, isText: true }, (filler: ScriptValue, count: ScriptValue) => {
    if (String(filler).length !== 1) throw new TypeError('The filler must be one character.');
    return String(filler).repeat(Number(count));
  }),
  indexOf: builtin(
    { takes: [2, 3] },
    (text: ScriptValue | null, part: ScriptValue | null, from: ScriptValue | null = 0) =>
      text === null || part === null || from === null ? -1 : String(text).indexOf(String(part), rounded(from)),
  ),
  substr: builtin({ takes: [2, 3], ifNull: null, checks: 1, isText: true }, substr),
  getOcuranceString: builtin(
    { takes: [2], ifNull: 0 },
    (text: ScriptValue, part: ScriptValue) => String(text).match(patternOf(String(part)).searchRegex)?.length ?? 0,
  ),
  replace: builtin({ takes: [3, Infinity], ifNull: null, checks: 2, isText: true }, replace),
  isRegExp: builtin(
    { takes: [2, Infinity], ifNull: null, checks: 2 },
    (text: ScriptValue, ...patterns: ScriptValue[]) =>
      patterns.findIndex((pattern) => patternOf(String(pattern)).whole.test(String(text))) + 1 || -1,
  ),
  str2RegExp: builtin({ takes: [2], ifNull: null }, (text: ScriptValue, pattern: ScriptValue) => {
    const groups = patternOf(String(pattern)).whole.exec(String(text))?.slice(1);
    return groups?.length ? wrap(groups.map((group) => group ?? null)) : null;
  }),
  decode: builtin({ takes: [2, Infinity], ifNull: null, checks: 2 }, decode),
  isCodepage: builtin({ takes: [2], ifNull: null }, isCodepage),
  isNum: builtin({ takes: [1], ifNull: null }, isNum),
  abs: onNumber(Math.abs, NaN),
  ceil: onNumber(Math.ceil, NaN),
  floor: onNumber(Math.floor, NaN),
  trunc: onNumber(Math.floor, null),
  num2str: builtin({ takes: [1, 3], ifNull: null, isText: true }, num2str),
  str2num: builtin({ takes: [1, 3], ifNull: NaN }, str2num),
});

function defined<T>(value: T | undefined): T {
  if (value === undefined) throw new TypeError('The argument is undefined.');
  return value;
}
