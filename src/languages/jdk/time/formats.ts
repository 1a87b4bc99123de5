import { parseDate } from '../../../values/date-parse.js';
import { epochMillis, extraNanos, timestampOf } from '../../../values/timestamp.js';
import { datePattern, fractionPattern } from '../../shared/masks.js';
import { JavaException, raise } from '../objects.js';
import { localAt, Moment, type Kind } from './moment.js';
import { offsetText, ZoneId } from './zones.js';

/** One text format for dates and times. `read` returns undefined if the text does not match. */
export interface Notation {
  write(moment: Moment, locale: string): string;
  read(text: string, locale: string): Moment | undefined;
}

export class Formatter {
  constructor(
    readonly notation: Notation,
    readonly locale = '',
    readonly zone?: ZoneId,
  ) {}

  format(moment: Moment): string {
    const { zone } = this;
    if (!zone) return this.notation.write(moment, this.locale);
    const isLocal = !moment.zone && moment.kind !== 'Instant';
    return this.notation.write(
      isLocal ? moment.withZoneSameLocal(zone) : moment.withZoneSameInstant(zone),
      this.locale,
    );
  }

  parse(text: string, kind?: Kind): Moment {
    try {
      const read = this.notation.read(text, this.locale);
      const moment = read && this.zone && !read.zone ? read.withZoneSameLocal(this.zone) : read;
      if (moment && (moment.hasTime || !kind || !new Moment(kind, 0).hasTime)) return moment.as(kind ?? moment.kind);
    } catch (error) {
      if (!(error instanceof JavaException)) throw error;
    }
    return raise('DateTimeParseException', `Text '${text}' could not be parsed`);
  }
}

const DATE = String.raw`(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)`;
const TIME = String.raw`(?<hour>\d\d):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.(?<fraction>\d{0,9}))?)?`;
const OFFSET = String.raw`(?<offset>Z|[+-]\d\d(?::\d\d){0,2})`;
const REGION = String.raw`(?:\[(?<region>[^\]]+)])?`;

function iso(pattern: string, write: (moment: Moment) => string): Notation {
  return {
    write,
    read(text) {
      const groups: Partial<Record<string, string>> | undefined = new RegExp(`^${pattern}$`, 'i').exec(text)?.groups;
      if (!groups) return undefined;

      const {
        year = 1970,
        month = 1,
        day = 1,
        hour = 0,
        minute = 0,
        second = 0,
        fraction = '',
        offset,
        region,
      } = groups;

      const parts = [year, month, day, hour, minute, second, fraction.padEnd(9, '0')].map(Number) as [number, number];
      const local = localAt(...parts);
      if (!offset || !groups.hour) return groups.hour ? local : local.as('LocalDate');
      const placed = local.withZoneSameLocal(ZoneId.of(offset.toUpperCase()));
      return region ? placed.withZoneSameInstant(ZoneId.of(region)) : placed;
    },
  };
}

const unsupported = (field: string): never => raise('UnsupportedTemporalTypeException', `Unsupported field: ${field}`);
const dateOf = (moment: Moment): string => (moment.kind === 'Instant' ? unsupported('Year') : moment.dateText);
const timeOf = (moment: Moment): string => (moment.hasTime ? moment.timeText(true, 1) : unsupported('HourOfDay'));
const dateTimeOf = (moment: Moment): string => `${dateOf(moment)}T${timeOf(moment)}`;
const zonedOf = (moment: Moment): string => dateTimeOf(moment) + moment.offsetText + moment.regionText;

/**
 * Matches the pattern letters that SimpleDateFormat lacks or reads differently. It also matches quoted text, so that
 * letters there are skipped.
 */
const SPECIAL_LETTERS = /'[^']*'|([XxZzVOQ])\1*/g;
const ZONE_TEXT = /[A-Z][a-z]+(?:\/[\w+-]+)+|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|UTC|GMT|Z/g;

function letterText(letters: string, moment: Moment, locale: string): string {
  const [letter] = letters;
  if (letter === 'Q') return ['', '0', 'Q'][Math.min(letters.length, 3) - 1] + Math.ceil(moment.parts.month / 3);
  const { offset, instant, zone = unsupported('OffsetSeconds') } = moment;
  if (letter === 'V' || (letter === 'z' && zone.isOffset)) return zone.id;
  if (letter === 'z') return datePattern(letters, locale, zone.rules.id).format(instant);
  const full = offsetText(offset);
  if (letter === 'O' || letters === 'ZZZZ') {
    if (!offset) return 'GMT';
    return `GMT${letters === 'O' ? full.replace(/(?<=[+-])0|:00$/g, '') : full}`;
  }
  if (!offset && (letter === 'X' || letters === 'ZZZZZ')) return 'Z';
  const hasColon = letter === 'Z' ? letters.length === 5 : letters.length === 3 || letters.length === 5;
  if (hasColon) return full;
  return letter !== 'Z' && letters.length === 1 ? full.replace(/:00$|:/, '') : full.replace(':', '');
}

/** Expands the optional sections of a pattern, in square brackets, to every combination. The longest comes first. */
function variantsOf(pattern: string): string[] {
  const optional = [...pattern.matchAll(/'[^']*'|\[((?:'[^']*'|[^'[\]])*)]/g)].find((match) => match[1] !== undefined);
  if (!optional) return [pattern];
  const before = pattern.slice(0, optional.index);
  const after = pattern.slice(optional.index + optional[0].length);
  return [...variantsOf(before + optional[1] + after), ...variantsOf(before + after)];
}

const unquoted = (pattern: string): string => pattern.replace(/'[^']*'/g, '');

/**
 * Compiles the pattern as a SimpleDateFormat in UTC. Letters that it cannot format are replaced by literal text from
 * `textFor`.
 */
function compilePattern(
  pattern: string,
  locale: string,
  textFor: (letters: string) => string,
): ReturnType<typeof datePattern> {
  const plain = pattern
    .replace(SPECIAL_LETTERS, (part, letter?: string) => (letter ? `\0${textFor(part)}\0` : part))
    // Two adjacent quotes would be read as an apostrophe.
    .replace(/'\0|\0'|\0\0|\0/g, (marks) => (marks.length === 1 ? "'" : ''))
    .replace(/'[^']*'|u/g, (part) => (part === 'u' ? 'y' : part));
  return plain.includes('S') ? fractionPattern(plain, locale) : datePattern(plain, locale, 'UTC');
}

function formatWithPattern(pattern: string, moment: Moment, locale: string): string {
  if (moment.kind === 'Instant' && /[a-zA-RT-Z]/.test(unquoted(pattern))) unsupported('YearOfEra');
  if (!moment.hasTime && /[aHhKkmsS]/.test(unquoted(pattern))) unsupported('HourOfDay');
  const { format } = compilePattern(pattern, locale, (letters) => letterText(letters, moment, locale));
  return format(timestampOf(moment.wall, moment.extraNanos));
}

/** Unlike SimpleDateFormat, this accepts only a whole text that matches the pattern exactly. */
function parseWithPattern(pattern: string, text: string, locale: string, zone = ''): Moment | undefined {
  const { mask, format } = compilePattern(pattern, locale, () => zone);
  const time = parseDate(text, mask, false);
  // A single pattern letter accepts a number with or without a leading zero.
  const withoutZeros = (each: string): string =>
    /(^|[^a-z])([a-z])(?!\2)/i.test(unquoted(pattern)) ? each.replace(/\b0(?=\d)/g, '') : each;
  if (time === undefined || withoutZeros(format(time)) !== withoutZeros(text)) return undefined;

  const read = new Moment(
    /[HhKk]/.test(unquoted(pattern)) ? 'LocalDateTime' : 'LocalDate',
    epochMillis(time),
    extraNanos(time),
  );

  // A two-digit year is always between 2000 and 2099.
  const isShortYear = /(?<![yu])[yu]{2}(?![yu])/.test(unquoted(pattern));
  const local = isShortYear && read.parts.year < 2000 ? read.plusMonths(1200) : read;
  return zone && local.hasTime ? local.withZoneSameLocal(ZoneId.of(zone)) : local;
}

/** Creates the notation for a DateTimeFormatter pattern. */
export const patternNotation = (patternFor: (locale: string) => string): Notation => ({
  write(moment, locale) {
    const variants = variantsOf(patternFor(locale));
    const fits = (pattern: string): boolean =>
      (moment.hasTime || !/[aHhKkmsS]/.test(unquoted(pattern))) &&
      Boolean(moment.zone ?? !/[XxZzVO]/.test(unquoted(pattern)));
    return formatWithPattern(variants.find(fits) ?? variants[0], moment, locale);
  },
  read(text, locale) {
    for (const pattern of variantsOf(patternFor(locale))) {
      const zones = /[XxZzVO]/.test(unquoted(pattern)) ? (text.match(ZONE_TEXT) ?? []).toReversed() : [''];
      for (const zone of zones) {
        const moment = parseWithPattern(pattern, text, locale, zone);
        if (moment) return moment;
      }
    }
    return undefined;
  },
});

const rfc1123 = patternNotation(() => 'EEE, d MMM yyyy HH:mm:ss xx');

/** DateTimeFormatter's constants. */
export const notations = {
  ISO_LOCAL_DATE: iso(DATE, dateOf),
  ISO_DATE: iso(`${DATE}${OFFSET}?`, (moment) => dateOf(moment) + moment.offsetText),
  ISO_LOCAL_TIME: iso(TIME, timeOf),
  ISO_TIME: iso(`${TIME}${OFFSET}?`, (moment) => timeOf(moment) + moment.offsetText),
  ISO_LOCAL_DATE_TIME: iso(`${DATE}T${TIME}`, dateTimeOf),
  ISO_OFFSET_DATE_TIME: iso(`${DATE}T${TIME}${OFFSET}`, (moment) => zonedOf(moment.as('OffsetDateTime'))),
  ISO_ZONED_DATE_TIME: iso(`${DATE}T${TIME}${OFFSET}${REGION}`, (moment) => zonedOf(moment.as('ZonedDateTime'))),
  ISO_DATE_TIME: iso(`${DATE}T${TIME}(?:${OFFSET}${REGION})?`, zonedOf),
  ISO_INSTANT: iso(`${DATE}T${TIME}${OFFSET}`, (moment) => moment.as('Instant').toString()),
  BASIC_ISO_DATE: patternNotation(() => 'yyyyMMdd[XX]'),
  RFC_1123_DATE_TIME: {
    write: (moment) => rfc1123.write(moment, 'en_US').replace('+0000', 'GMT'),
    read: (text) => rfc1123.read(text.replace(/GMT$/, '+0000'), 'en_US'),
  },
} satisfies Record<string, Notation>;

/** The format that each class's `parse` uses when it is given no formatter. */
export const defaultNotations: Record<Kind, Notation> = {
  LocalDate: notations.ISO_LOCAL_DATE,
  LocalTime: notations.ISO_LOCAL_TIME,
  LocalDateTime: notations.ISO_LOCAL_DATE_TIME,
  YearMonth: patternNotation(() => 'yyyy-MM'),
  Instant: notations.ISO_INSTANT,
  OffsetDateTime: notations.ISO_OFFSET_DATE_TIME,
  ZonedDateTime: notations.ISO_ZONED_DATE_TIME,
};
