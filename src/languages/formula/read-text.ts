// How a formula reads text as a date or a number, where the text is not a plain decimal.
import { daysInMonth, epochDayOf } from '../../values/calendar.js';
import { parseDate } from '../../values/date-parse.js';
import { Decimal } from '../../values/decimal.js';
import { defaultLocaleCode } from '../../values/locale.js';
import { parseNumber } from '../../values/number-parse.js';
import { perPlatform } from '../../values/platform.js';
import { DAY } from '../../values/time-units.js';
import { epochMillis } from '../../values/timestamp.js';
import {
  datePattern,
  FULL,
  GENERAL_NUMBER,
  localZone,
  LONG,
  MEDIUM,
  numberPattern,
  SHORT,
  stylePattern,
  stylesOf,
} from '../shared/masks.js';

const locales = (): string[] => [...new Set([defaultLocaleCode(), 'en_US'])];

/** A mask reads only the start of a text. With this at the end of both, it must read all of it. */
const END = '\uffff';

const dateMasks = perPlatform(() => {
  const styles = [FULL, LONG, MEDIUM, SHORT];
  const masksOf = (patternsIn: (locale: string) => string[]): ReturnType<typeof datePattern>[] =>
    locales().flatMap((locale) => patternsIn(locale).map((pattern) => datePattern(pattern + END, locale)));
  return [
    ...masksOf((locale) => styles.map((style) => stylePattern(style, style, locale))),
    ...masksOf(() => ["yyyy-MM-dd'T'HH:mm:ss.SSSZ"]),
    ...masksOf((locale) => styles.map((style) => stylePattern(style, undefined, locale))),
    ...masksOf((locale) => [MEDIUM, SHORT].map((style) => stylePattern(undefined, style, locale))),
  ].map(({ mask }) => mask);
});

const numberMasks = perPlatform(() =>
  locales().flatMap((locale) => {
    const { currency, percent } = stylesOf(locale);
    return ['#0.#', currency, GENERAL_NUMBER, percent].map((pattern) => numberPattern(pattern, locale));
  }),
);

const YEAR_FIRST = /^(?:(\d{4})[-/](\d\d?)[-/](\d\d?)[ T]?)?(?:(\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,3})\d*)?)?)?$/;

/** Reads a date with the year first, a time, or both. That takes in the text of a Timestamp. */
export function readYearFirst(text: string): number | undefined {
  const match = YEAR_FIRST.exec(text);
  if (!match?.[0]) return undefined;
  const [, year = '1970', month = '1', day = '1', hour = '0', minute = '0', second = '0', fraction = '0'] = match;
  const isDay = Number(month) >= 1 && Number(month) <= 12 && Number(day) >= 1;
  if (!isDay || Number(day) > daysInMonth(Number(year), Number(month))) return undefined;
  const millis = ((Number(hour) * 60 + Number(minute)) * 60 + Number(second)) * 1000 + Number(fraction.padEnd(3, '0'));
  return localZone().toInstant(epochDayOf(Number(year), Number(month), Number(day)) * DAY + millis);
}

/** Reads a date in one of the styles of the run's locale, or of the United States. */
export function readStyledDate(text: string): number | undefined {
  for (const mask of dateMasks()) {
    const time = parseDate(text + END, mask, false);
    if (time !== undefined) return epochMillis(time);
  }
  return undefined;
}

/** Reads a number, an amount of money or a percentage as the run's locale writes it, or as the United States do. */
export function readStyledNumber(text: string): Decimal | undefined {
  for (const mask of numberMasks()) {
    const parsed = parseNumber(text, mask);
    if (parsed?.length === text.length) return Decimal.parse(parsed.literal);
  }
  return undefined;
}
