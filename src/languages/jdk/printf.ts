import { Decimal } from '../../values/decimal.js';
import { localeNamed } from '../../values/locale.js';
import { datePattern } from '../shared/masks.js';
import { Calendar } from './calendar.js';
import { JavaDate } from './dates.js';
import { unsignedText } from './numbers.js';
import { Box, classOf, raise, textOf } from './objects.js';

const SPECIFIER = /%(\d+\$|<)?([-#+ 0,(]*)(\d+)?(?:\.(\d+))?([tT]?.?)/g;

const timePatterns: Partial<Record<string, string>> = {
  Y: 'yyyy',
  y: 'yy',
  m: 'MM',
  d: 'dd',
  e: 'd',
  j: 'DDD',
  B: 'MMMM',
  b: 'MMM',
  A: 'EEEE',
  a: 'EEE',
  H: 'HH',
  k: 'H',
  I: 'hh',
  l: 'h',
  M: 'mm',
  S: 'ss',
  L: 'SSS',
  z: 'Z',
  Z: 'z',
  F: 'yyyy-MM-dd',
  D: 'MM/dd/yy',
  T: 'HH:mm:ss',
  R: 'HH:mm',
};
const widths: Partial<Record<string, number>> = { Long: 64, Integer: 32, Short: 16, Byte: 8 };

interface Specifier {
  flags: string;
  width: number;
  precision: number | undefined;
  conversion: string;
  locale: string;
}

/** Java's String.format. */
export function printf(template: string, values: unknown[], locale = ''): string {
  let next = 0;
  let last = 0;

  return template.replace(
    SPECIFIER,
    (
      whole,
      place: string | undefined,
      flags: string,
      width = '0',
      precision: string | undefined,
      conversion: string,
    ) => {
      if (conversion === '%' || conversion === 'n') return conversion === 'n' ? '\n' : '%';
      if (place !== '<') last = place ? parseInt(place) - 1 : next++;
      if (last >= values.length) raise('IllegalArgumentException', `Format specifier '${whole}'`);
      const lowered = conversion.replace(/^./, (letter) => letter.toLowerCase());

      const specifier = {
        flags,
        width: Number(width),
        precision: precision ? Number(precision) : undefined,
        conversion: lowered,
        locale,
      };

      const text =
        formatArgument(values[last], specifier) ??
        raise('IllegalArgumentException', `${conversion} != ${classOf(values[last])?.name}`);
      const cased = lowered === conversion ? text : text.toUpperCase();
      return flags.includes('-') ? cased.padEnd(specifier.width) : cased.padStart(specifier.width);
    },
  );
}

function millisOf(value: unknown): number | undefined {
  if (value instanceof JavaDate || value instanceof Calendar) return value.time;
  return value instanceof Box ? Number(value.value) : undefined;
}

/** Returns undefined if the conversion does not apply to the value's type. */
function formatArgument(value: unknown, specifier: Specifier): string | undefined {
  const { conversion, precision, locale } = specifier;
  if (conversion === 'b') return String(value !== null && value !== false);
  if (conversion === 's' || value === null) return textOf(value).slice(0, precision);
  if (conversion === 'c') return value instanceof Box ? String.fromCodePoint(Number(value.value)) : undefined;

  if (conversion[0] === 't') {
    const time = millisOf(value);
    const pattern = timePatterns[conversion[1]];
    return time === undefined || !pattern ? undefined : datePattern(pattern, locale).format(time);
  }

  const bits = value instanceof Box ? widths[value.kind] : undefined;
  const number = value instanceof Box ? value.value : value;
  if (!bits && typeof value !== 'bigint') return formatFloatingPoint(number, specifier);
  const whole = number as number | bigint;
  if (conversion === 'd') return withSign(new Decimal(whole, 0).abs().toString(), whole < 0, specifier);
  if (conversion !== 'x' && conversion !== 'o') return undefined;
  const radix = conversion === 'x' ? 16 : 8;
  return (bits ? unsignedText(whole, bits, radix) : whole.toString(radix)).padStart(
    specifier.flags.includes('0') ? specifier.width : 0,
    '0',
  );
}

function formatFloatingPoint(value: unknown, specifier: Specifier): string | undefined {
  const { conversion, precision = 6 } = specifier;
  if (conversion !== 'f' && conversion !== 'e') return undefined;
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  const decimal = typeof value === 'number' ? Decimal.ofDouble(value) : value;
  if (!(decimal instanceof Decimal)) return undefined;
  if (conversion === 'f')
    return withSign(decimal.abs().withScale(precision, 'HALF_UP').toString(), decimal.sign < 0, specifier);
  const rounded = decimal.abs().round(precision + 1, 'HALF_UP');
  const exponent = rounded.sign && rounded.precision - rounded.scale - 1;
  const digits = rounded.movePointRight(-exponent).withScale(precision, 'HALF_UP').toString();

  return withSign(
    `${digits}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`,
    decimal.sign < 0,
    specifier,
  );
}

/** Returns the text that goes before and after a number to show its sign. */
function signAffixes(isNegative: boolean, flags: string): [string, string] {
  if (!isNegative) return [/[+ ]/.exec(flags)?.[0] ?? '', ''];
  return flags.includes('(') ? ['(', ')'] : ['-', ''];
}

function withSign(digits: string, isNegative: boolean, { flags, width, locale }: Specifier): string {
  const { decimal, grouping } = localeNamed(locale);
  const [whole, fraction] = digits.split('.');
  const body =
    (flags.includes(',') ? whole.replace(/\B(?=(\d{3})+$)/g, grouping) : whole) + (fraction ? decimal + fraction : '');
  const [before, after] = signAffixes(isNegative, flags);
  return before + body.padStart(flags.includes('0') ? width - before.length - after.length : 0, '0') + after;
}
