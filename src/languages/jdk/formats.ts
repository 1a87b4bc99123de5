import { parseDate } from '../../values/date-parse.js';
import { Decimal, type Rounding } from '../../values/decimal.js';
import { stringHash } from '../../values/hash.js';
import { defaultLocaleCode, localeNamed } from '../../values/locale.js';
import { parseLong } from '../../values/long.js';
import { formatDecimal, formatDouble } from '../../values/number-format.js';
import { numberMask, type NumberMask, type NumberSymbols } from '../../values/number-mask.js';
import { parseNumber } from '../../values/number-parse.js';
import { epochMillis } from '../../values/timestamp.js';
import { zoneNamed } from '../../values/zone.js';
import {
  datePattern,
  FULL,
  GENERAL_NUMBER,
  LONG,
  MEDIUM,
  numberPattern,
  SHORT,
  stylePattern,
  stylesOf,
} from '../shared/masks.js';
import { exactDecimal } from './big-numbers.js';
import { JavaDate } from './dates.js';
import { TimeZone, type Locale } from './locales.js';
import { Box, raise } from './objects.js';
import type { Held } from './signatures.js';
import { constants, defineClass } from './types.js';

/** Java's SimpleDateFormat. */
export class DateFormat {
  isLenient = true;

  constructor(
    public pattern = stylePattern(SHORT, SHORT),
    readonly locale = '',
    public zone = '',
  ) {
    // As in Java, an invalid pattern fails here, not at its first use.
    datePattern(pattern, locale, zone);
  }

  toString(): string {
    return `java.text.SimpleDateFormat@${(stringHash(this.pattern) >>> 0).toString(16)}`;
  }

  format(time: number): string {
    return datePattern(this.pattern, this.locale, this.zone).format(time);
  }

  parse(text: string): JavaDate {
    const { mask } = datePattern(this.pattern, this.locale, this.zone);
    const time = parseDate(text, mask, this.isLenient);
    return new JavaDate(epochMillis(time ?? raise('ParseException', `Unparseable date: "${text}"`)));
  }
}

class Symbols implements NumberSymbols {
  decimal = '';
  grouping = '';
  currency = '';

  constructor(readonly locale = '') {}
}

/** Converts any of Java's numbers to an exact decimal. Other values are returned unchanged. */
function toDecimal(value: unknown): unknown {
  if (typeof value === 'number') return exactDecimal(value);
  if (typeof value === 'bigint') return new Decimal(value, 0);
  return value instanceof Box ? new Decimal(value.value, 0) : value;
}

/** Java's DecimalFormat. */
class NumberFormat {
  mask: NumberMask;
  rounding: Rounding = 'HALF_EVEN';
  parsesDecimals = false;

  constructor(
    pattern = GENERAL_NUMBER,
    public symbols = new Symbols(),
  ) {
    const isPlain = !symbols.decimal && !symbols.grouping && !symbols.currency;
    this.mask = isPlain ? numberPattern(pattern, symbols.locale) : numberMask(pattern, symbols);
  }

  change(changes: Partial<NumberMask>): void {
    this.mask = { ...this.mask, ...changes };
  }

  format(number: unknown): string {
    const { mask, rounding } = this;
    const value = number instanceof Box && number.kind === 'Float' ? number.value : number;
    if (typeof value === 'number' && (rounding === 'HALF_EVEN' || !Number.isFinite(value)))
      return formatDouble(value, mask);
    const exact = toDecimal(value);
    if (!(exact instanceof Decimal)) raise('IllegalArgumentException', 'Cannot format given Object as a Number');
    // Java rounds a double's shortest digits, and uses the exact digits only to break a tie.
    const shown = typeof value === 'number' && !rounding.startsWith('HALF') ? Decimal.ofDouble(value) : exact;
    return formatDecimal(
      mask.exponentDigits ? shown : shown.withScale(Math.min(shown.scale, mask.maxDecimals + mask.shift), rounding),
      mask,
    );
  }

  parse(text: string): Held['Number'] {
    const literal = parsedLiteral(text, this.mask);
    const decimal = Decimal.parse(literal);
    if (this.parsesDecimals && decimal) return decimal;
    const whole = decimal && parseLong(decimal.stripZeros(0).toString());
    return whole === undefined ? Number(literal) : new Box('Long', whole);
  }
}

export const parsedLiteral = (text: string, mask: NumberMask): string =>
  parseNumber(text, mask)?.literal ?? raise('ParseException', `Unparseable number: "${text}"`);

declare module './signatures.js' {
  interface Held {
    Format: DateFormat | NumberFormat;
    DateFormat: DateFormat;
    SimpleDateFormat: DateFormat;
    NumberFormat: NumberFormat;
    DecimalFormat: NumberFormat;
    DecimalFormatSymbols: Symbols;
  }
}

function formatAny(format: Held['Format'], value: unknown): string {
  if (format instanceof NumberFormat) return format.format(value);
  if (value instanceof JavaDate) return format.format(value.time);
  const time = value instanceof Box ? value.value : value;
  return typeof time === 'number'
    ? format.format(time)
    : raise('IllegalArgumentException', 'Cannot format given Object as a Date');
}

defineClass(
  'Format',
  'java.text.Format',
  {},
  {
    'String format(Object)': formatAny,
    'Object parseObject(String)': (self, text) => self.parse(text),
  },
);

const styled = (date: number | undefined, time: number | undefined, locale?: Locale): DateFormat =>
  new DateFormat(stylePattern(date, time, locale?.code), locale?.code);

defineClass(
  'DateFormat',
  'java.text.DateFormat',
  { parents: ['Format'] },
  {
    'static DateFormat getInstance()': () => new DateFormat(),
    'static DateFormat getDateInstance(int=,Locale=)': (style = MEDIUM, locale) => styled(style, undefined, locale),
    'static DateFormat getTimeInstance(int=,Locale=)': (style = MEDIUM, locale) => styled(undefined, style, locale),
    'static DateFormat getDateTimeInstance(int=,int=,Locale=)': (date = MEDIUM, time = MEDIUM, locale) =>
      styled(date, time, locale),
    'String format(Date)': (self, date) => self.format(date.time),
    'Date parse(String)': (self, text) => self.parse(text),
    'void setLenient(boolean)': (self, isLenient) => (self.isLenient = isLenient),
    'void setTimeZone(TimeZone)': (self, { zone }) => (self.zone = zone.id),
    'TimeZone getTimeZone()': (self) => new TimeZone(zoneNamed(self.zone)),
    ...constants('int', { FULL, LONG, MEDIUM, SHORT, DEFAULT: MEDIUM }),
  },
);

defineClass(
  'SimpleDateFormat',
  'java.text.SimpleDateFormat',
  { parents: ['DateFormat'], heldBy: DateFormat },
  {
    'new(String=,Locale=)': (pattern, locale) => new DateFormat(pattern, locale?.code),
    'void applyPattern(String)': (self, pattern) => (self.pattern = pattern),
    'String toPattern()': (self) => self.pattern,
  },
);

const local =
  (style: 'currency' | 'percent') =>
  (locale?: Locale): NumberFormat =>
    new NumberFormat(stylesOf(locale?.code ?? defaultLocaleCode())[style], new Symbols(locale?.code));

defineClass(
  'NumberFormat',
  'java.text.NumberFormat',
  { parents: ['Format'] },
  {
    'static NumberFormat getInstance|getNumberInstance(Locale=)': (locale) =>
      new NumberFormat(GENERAL_NUMBER, new Symbols(locale?.code)),
    'static NumberFormat getIntegerInstance(Locale=)': (locale) => new NumberFormat('#,##0', new Symbols(locale?.code)),
    'static NumberFormat getCurrencyInstance(Locale=)': local('currency'),
    'static NumberFormat getPercentInstance(Locale=)': local('percent'),
    'String format(double)': (self, value) => self.format(value),
    'String format(long)': (self, value) => self.format(new Decimal(value, 0)),
    'Number parse(String)': (self, text) => self.parse(text),
    'void setRoundingMode(RoundingMode)': (self, rounding) => (self.rounding = rounding),
    'void setGroupingUsed(boolean)': (self, isUsed) =>
      self.change({ groupSize: isUsed ? self.mask.groupSize || 3 : 0 }),
    'void setMinimumIntegerDigits(int)': (self, minWhole) => self.change({ minWhole }),
    'void setMinimumFractionDigits(int)': (self, count) =>
      self.change({ minDecimals: count, maxDecimals: Math.max(count, self.mask.maxDecimals) }),
    'void setMaximumFractionDigits(int)': (self, count) =>
      self.change({ maxDecimals: count, minDecimals: Math.min(count, self.mask.minDecimals) }),
  },
);

defineClass(
  'DecimalFormat',
  'java.text.DecimalFormat',
  { parents: ['NumberFormat'], heldBy: NumberFormat },
  {
    'new(String=,DecimalFormatSymbols=)': (pattern, symbols) => new NumberFormat(pattern, symbols),
    'void applyPattern(String)': (self, pattern) => (self.mask = numberMask(pattern, self.symbols)),
    'String toPattern()': (self) => self.mask.pattern,
    'void setParseBigDecimal(boolean)': (self, parsesDecimals) => (self.parsesDecimals = parsesDecimals),
    'DecimalFormatSymbols getDecimalFormatSymbols()': (self) => Object.assign(new Symbols(), self.symbols),
    'void setDecimalFormatSymbols(DecimalFormatSymbols)'(self, symbols) {
      const { decimal, grouping, prefix, suffix, negativePrefix, negativeSuffix } = numberMask(
        self.mask.pattern,
        symbols,
      );
      self.symbols = symbols;
      self.change({ decimal, grouping, prefix, suffix, negativePrefix, negativeSuffix });
    },
  },
);

defineClass(
  'DecimalFormatSymbols',
  'java.text.DecimalFormatSymbols',
  { heldBy: Symbols },
  {
    'new(Locale=)': (locale) => new Symbols(locale?.code),
    'static DecimalFormatSymbols getInstance(Locale=)': (locale) => new Symbols(locale?.code),
    'char getDecimalSeparator()': (self) => (self.decimal || localeNamed(self.locale).decimal).charCodeAt(0),
    'char getGroupingSeparator()': (self) => (self.grouping || localeNamed(self.locale).grouping).charCodeAt(0),
    'void setDecimalSeparator(char)': (self, code) => (self.decimal = String.fromCharCode(code)),
    'void setGroupingSeparator(char)': (self, code) => (self.grouping = String.fromCharCode(code)),
    'void setCurrencySymbol(String)': (self, symbol) => (self.currency = symbol),
  },
);
