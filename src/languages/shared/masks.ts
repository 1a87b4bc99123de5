import { createRequire } from 'node:module';
import { dateFormatter } from '../../values/date-format.js';
import { dateMask, type DateMask } from '../../values/date-mask.js';
import { defaultLocaleCode } from '../../values/locale.js';
import { memoize } from '../../values/memoize.js';
import { numberMask, type NumberMask } from '../../values/number-mask.js';
import { perPlatform, platform, type PlatformSettings } from '../../values/platform.js';
import { DAY } from '../../values/time-units.js';
import { epochMillis } from '../../values/timestamp.js';
import type { Timestamp } from '../../values/value.js';
import { zoneNamed, type Zone } from '../../values/zone.js';

export const localZone: () => Zone = perPlatform(() => zoneNamed());

const MAX_DAYS = 5000;

/** Caches a formatter's results by day if the mask has no time of day. A lookup is faster than building the string. */
function cachedByDay({ tokens, zone }: DateMask, format: (time: Timestamp) => string): typeof format {
  if (tokens.some(({ letter }) => /[aHkKhmsSzZX]/.test(letter))) return format;
  const texts = new Map<number, string>();
  return (time) => {
    const day = Math.floor(zone.toWall(epochMillis(time)) / DAY) | 0;
    let text = texts.get(day);
    if (text === undefined && texts.size < MAX_DAYS) texts.set(day, (text = format(time)));
    return text ?? format(time);
  };
}

const dateMasks = perPlatform(() =>
  memoize((locale: string) =>
    memoize((zone: string) =>
      memoize((pattern: string) => {
        const mask = dateMask(pattern, { locale, zone, lenient: true });
        return { mask, format: cachedByDay(mask, dateFormatter(mask)) };
      }),
    ),
  ),
);

type DatePattern = { mask: DateMask; format: (time: Timestamp) => string };

let last:
  { settings: PlatformSettings; pattern: string; locale: string; zone: string; compiled: DatePattern } | undefined;

/** Returns a compiled, lenient SimpleDateFormat pattern. An empty locale or zone means that of the run. */
export function datePattern(pattern: string, locale = '', zone = ''): DatePattern {
  const { settings } = platform;
  if (last?.pattern !== pattern || last.locale !== locale || last.zone !== zone || last.settings !== settings)
    last = { settings, pattern, locale, zone, compiled: dateMasks()(locale)(zone)(pattern) };
  return last.compiled;
}

const fractionMasks = perPlatform(() =>
  memoize((locale: string) =>
    memoize((pattern: string): DatePattern => {
      const mask = dateMask(pattern, { locale, zone: 'UTC', lenient: true, fractional: true });
      return { mask, format: dateFormatter(mask) };
    }),
  ),
);

/** Compiles a pattern in UTC in which `S` is a fraction of a second, not a count of milliseconds. */
export const fractionPattern = (pattern: string, locale: string): DatePattern => fractionMasks()(locale)(pattern);

const numberMasks = perPlatform(() =>
  memoize((locale: string) => memoize((pattern: string) => numberMask(pattern, { locale }))),
);

export const numberPattern = (pattern: string, locale = ''): NumberMask => numberMasks()(locale)(pattern);

export const GENERAL_NUMBER = '#,##0.###';

/** A locale's default patterns. `dates` and `times` each hold four, from full to short, separated by `|`. */
type Styles = Record<'dates' | 'times' | 'dateTime' | 'currency' | 'percent', string>;

export const stylesOf = memoize((locale: string): Styles => {
  // Each entry holds what differs from its language, and each language what differs from English.
  const table = createRequire(import.meta.url)('#data/locale-styles.json') as Record<string, Partial<Styles>>;
  return { ...table.en, ...table[locale.split('_')[0]], ...table[locale] } as Styles;
});

export const FULL = 0;
export const LONG = 1;
export const MEDIUM = 2;
export const SHORT = 3;

/** Returns the pattern of one of DateFormat's styles, for the date, the time or both. */
export function stylePattern(date: number | undefined, time: number | undefined, locale = ''): string {
  const { dates, times, dateTime } = stylesOf(locale || defaultLocaleCode());
  const parts = [times.split('|')[time ?? 0], dates.split('|')[date ?? 0]];
  if (date === undefined || time === undefined) return parts[date === undefined ? 0 : 1];
  return dateTime.replace(/\{(\d)}/g, (_, place: string) => parts[Number(place)]);
}
