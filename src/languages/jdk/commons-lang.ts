import { levenshtein } from '../../values/similarity.js';
import { escapeHtml, escapeSql, escapeXml, unescapeHtml, unescapeXml } from '../../values/escape.js';
import { compareIgnoringCase, foldCase, trim } from '../../values/text.js';
import { textOf } from './objects.js';
import { trimControls } from './strings.js';
import { constants, defineClass } from './types.js';

/** Wraps a string function so that it returns null for null, as most of this library does. */
export const onText =
  <Rest extends unknown[], Result>(work: (text: string, ...rest: Rest) => Result) =>
  (text: string | null, ...rest: Rest): Result | null =>
    text === null ? null : work(text, ...rest);

const isBlank = (text: string | null): boolean => !trim(text ?? '', 'both');
const consistsOf =
  (kind: RegExp) =>
  (text: string | null): boolean =>
    text !== null && kind.test(text);
const before = (text: string, place: number): string => (place < 0 ? text : text.slice(0, place));
const after = (text: string, place: number, separator: string): string =>
  place < 0 ? '' : text.slice(place + separator.length);
const joined = (items: readonly unknown[], separator: string | null = ''): string =>
  items.map((item) => textOf(item ?? '')).join(separator ?? '');
const capitalized = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const replaced = (text: string, part: string, other: string): string =>
  part ? text.replaceAll(part, () => other) : text;

const stripping = (
  sides: 'left' | 'right' | 'both',
): ((text: string | null, characters?: string | null) => string | null) =>
  onText((text, characters?: string | null) =>
    characters ? trim(text, sides, (code) => characters.includes(String.fromCharCode(code))) : trim(text, sides),
  );

function split(text: string, separators = ' \t\n\r\f'): string[] {
  const [first] = separators;
  return Array.from(text, (each) => (separators.includes(each) ? first : each))
    .join('')
    .split(first)
    .filter(Boolean);
}

defineClass(
  'StringUtils',
  'org.apache.commons.lang.StringUtils',
  {},
  {
    'static boolean isEmpty(String?)': (text) => !text,
    'static boolean isNotEmpty(String?)': Boolean,
    'static boolean isBlank(String?)': isBlank,
    'static boolean isNotBlank(String?)': (text) => !isBlank(text),
    'static boolean isNumeric(String?)': consistsOf(/^\p{Nd}*$/u),
    'static boolean isAlpha(String?)': consistsOf(/^\p{L}*$/u),
    'static boolean isAlphanumeric(String?)': consistsOf(/^[\p{L}\p{Nd}]*$/u),
    'static boolean equals(String?,String?)': (a, b) => a === b,
    'static boolean equalsIgnoreCase(String?,String?)': (a, b) =>
      a === null || b === null ? a === b : !compareIgnoringCase(a, b),
    'static boolean contains(String?,String)': (text, part) => text?.includes(part) ?? false,
    'static boolean containsIgnoreCase(String?,String)': (text, part) =>
      text !== null && foldCase(text).includes(foldCase(part)),
    'static boolean startsWith(String?,String)': (text, part) => text?.startsWith(part) ?? false,
    'static boolean endsWith(String?,String)': (text, part) => text?.endsWith(part) ?? false,
    'static int length(String?)': (text) => text?.length ?? 0,
    'static int indexOf(String?,String)': (text, part) => text?.indexOf(part) ?? -1,
    'static int countMatches(String?,String?)': (text, part) => (text && part ? text.split(part).length - 1 : 0),
    'static int getLevenshteinDistance(String,String)': levenshtein,
    'static String defaultString(String?,String?=)': (text, fallback = '') => text ?? fallback,
    'static String defaultIfEmpty(String?,String?)': (text, fallback) => text || fallback,
    'static String defaultIfBlank(String?,String?)': (text, fallback) => (isBlank(text) ? fallback : text),
    'static String trim(String?)': onText(trimControls),
    'static String trimToEmpty(String?)': (text) => trimControls(text ?? ''),
    'static String trimToNull(String?)': (text) => trimControls(text ?? '') || null,
    'static String strip(String?,String?=)': stripping('both'),
    'static String stripStart(String?,String?)': stripping('left'),
    'static String stripEnd(String?,String?)': stripping('right'),
    'static String stripAccents(String?)': onText((text) => text.normalize('NFD').replace(/[\u0300-\u036f]/g, '')),
    'static String deleteWhitespace(String?)': onText((text) => [...text].filter((each) => !isBlank(each)).join('')),
    'static String normalizeSpace(String?)': onText((text) => split(text).join(' ')),
    'static String upperCase(String?)': onText((text) => text.toUpperCase()),
    'static String lowerCase(String?)': onText((text) => text.toLowerCase()),
    'static String capitalize(String?)': onText(capitalized),
    'static String reverse(String?)': onText((text) => [...text].reverse().join('')),
    'static String repeat(String?,int)': onText((text, count) => text.repeat(Math.max(0, count))),
    'static String leftPad(String?,int,String=)': onText((text, size, filler) => text.padStart(size, filler || ' ')),
    'static String leftPad(String?,int,char)': onText((text, size, code) =>
      text.padStart(size, String.fromCharCode(code)),
    ),
    'static String rightPad(String?,int,String=)': onText((text, size, filler) => text.padEnd(size, filler || ' ')),
    'static String rightPad(String?,int,char)': onText((text, size, code) =>
      text.padEnd(size, String.fromCharCode(code)),
    ),
    'static String left(String?,int)': onText((text, count) => text.substring(0, count)),
    'static String right(String?,int)': onText((text, count) => text.substring(text.length - count)),
    'static String mid(String?,int,int)': onText((text, from, count) => text.substring(from).substring(0, count)),
    'static String substring(String?,int,int=)': onText((text, from, to) => text.slice(from, to)),
    'static String substringBefore(String?,String)': onText((text, mark) => before(text, text.indexOf(mark))),
    'static String substringBeforeLast(String?,String)': onText((text, mark) => before(text, text.lastIndexOf(mark))),
    'static String substringAfter(String?,String)': onText((text, mark) => after(text, text.indexOf(mark), mark)),
    'static String substringAfterLast(String?,String)': onText((text, mark) =>
      after(text, text.lastIndexOf(mark), mark),
    ),
    'static String substringBetween(String?,String,String=)': onText((text, open, close = open) => {
      const rest = after(text, text.indexOf(open), open);
      return rest.includes(close) ? before(rest, rest.indexOf(close)) : null;
    }),
    'static String abbreviate(String?,int)': onText((text, width) =>
      text.length > width ? `${text.slice(0, width - 3)}...` : text,
    ),
    'static String replace(String?,String,String)': onText(replaced),
    'static String remove(String?,String)': onText((text, part) => replaced(text, part, '')),
    'static String removeStart(String?,String)': onText((text, part) =>
      text.startsWith(part) ? text.slice(part.length) : text,
    ),
    'static String removeEnd(String?,String)': onText((text, part) =>
      text.endsWith(part) ? text.slice(0, text.length - part.length) : text,
    ),
    'static String[] split(String?,String=)': onText(split),
    'static String join(Object[],String?=)': joined,
    'static String join(Collection,String?)': ({ items }, separator) => joined(items, separator),
    ...constants('String', { EMPTY: '' }),
  },
);

// Since version 3, these tests are false for an empty string.
defineClass(
  'StringUtils3',
  'org.apache.commons.lang3.StringUtils',
  { parents: ['StringUtils'] },
  {
    'static boolean isNumeric(String?)': consistsOf(/^\p{Nd}+$/u),
    'static boolean isAlpha(String?)': consistsOf(/^\p{L}+$/u),
    'static boolean isAlphanumeric(String?)': consistsOf(/^[\p{L}\p{Nd}]+$/u),
  },
);

defineClass(
  'WordUtils',
  ['org.apache.commons.lang.WordUtils', 'org.apache.commons.lang3.text.WordUtils'],
  {},
  {
    'static String capitalize(String?)': onText((text) => text.replace(/\S+/g, capitalized)),
    'static String capitalizeFully(String?)': onText((text) => text.toLowerCase().replace(/\S+/g, capitalized)),
  },
);

defineClass(
  'StringEscapeUtils',
  'org.apache.commons.lang.StringEscapeUtils',
  {},
  {
    'static String escapeXml(String?)': onText(escapeXml),
    'static String escapeHtml(String?)': onText(escapeHtml),
    'static String escapeSql(String?)': onText(escapeSql),
    'static String unescapeXml(String?)': onText(unescapeXml),
    'static String unescapeHtml(String?)': onText(unescapeHtml),
  },
);
