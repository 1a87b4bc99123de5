import { localeNamed } from './locale.js';
import { ValueError } from './value.js';

/** A parsed DecimalFormat. */
export interface NumberMask {
  pattern: string;
  prefix: string;
  suffix: string;
  negativePrefix: string;
  negativeSuffix: string;
  minWhole: number;
  /** It matters only with an exponent, which is then a multiple of it. */
  maxWhole: number;
  minDecimals: number;
  maxDecimals: number;
  /** 0 for no grouping. */
  groupSize: number;
  alwaysShowsPoint: boolean;
  /** 0 for no exponent. */
  exponentDigits: number;
  /** The value is multiplied by this power of ten when it is shown: 2 for percent, and 3 for per mille. */
  shift: number;
  decimal: string;
  grouping: string;
}

/** Symbols that replace the locale's where they are not empty. */
export interface NumberSymbols {
  decimal?: string;
  grouping?: string;
  currency?: string;
  locale?: string;
}

export const NOT_A_NUMBER = '\uFFFD';
export const INFINITY = '∞';

export function numberMask(pattern: string, symbols: NumberSymbols = {}): NumberMask {
  const locale = localeNamed(symbols.locale);
  const malformed = (): never => {
    throw new ValueError(`The number mask "${pattern}" is malformed.`);
  };
  const affixes = [{ prefix: '', suffix: '', number: '', exponentDigits: 0 }];
  let shift = 0;
  let monetary = false;
  for (const [text, quoted] of pattern.matchAll(/''|'((?:[^']|'')+)'|¤¤|(?<=[#0,.])E0*|[^]/g)) {
    const part = affixes[affixes.length - 1];
    if (text === "'" || (text === ';' && (!part.number || affixes.length > 1))) malformed();
    if (text === ';') affixes.push({ prefix: '', suffix: '', number: '', exponentDigits: 0 });
    else if ('#0,.'.includes(text) && text.length === 1) part.number += text;
    else if (text[0] === 'E' && part.number && !part.suffix) part.exponentDigits = text.length - 1 || malformed();
    else {
      if (affixes.length === 1 && (text === '%' || text === '‰')) {
        if (shift) malformed();
        shift = text === '%' ? 2 : 3;
      }
      monetary ||= text[0] === '¤';
      let sign: string | undefined;
      if (text === '¤') sign = symbols.currency || locale.currency;
      else if (text === '¤¤') sign = locale.currencyCode;
      part[part.number ? 'suffix' : 'prefix'] += sign ?? (quoted ?? text).replaceAll("''", "'");
    }
  }

  const [positive, negative = positive] = affixes;
  const [groupedWhole, groupedFraction, surplus] = positive.number.split('.') as (string | undefined)[];
  const groups = (groupedWhole ?? '').split(',');
  let whole = groups.join('');
  let fraction = groupedFraction ?? '';
  const alwaysShowsPoint = groupedFraction !== undefined && (!whole || !fraction);
  if (groupedFraction !== undefined && !positive.number.includes('0')) {
    // Without a zero, the digit next to the point counts as one.
    if (whole) whole = whole.replace(/#$/, '0');
    else fraction = fraction.replace('#', '0');
  }
  const groupSize = groups.length > 1 ? groups[groups.length - 1].length || malformed() : 0;
  if (surplus !== undefined || !/^#*0*$/.test(whole) || !/^0*#*$/.test(fraction)) malformed();
  const sameAffixes = negative.prefix === positive.prefix && negative.suffix === positive.suffix;
  const hasDefaultNegative = sameAffixes || (!negative.prefix && !negative.number);
  return {
    pattern,
    prefix: positive.prefix,
    suffix: positive.suffix,
    negativePrefix: hasDefaultNegative ? `-${positive.prefix}` : negative.prefix,
    negativeSuffix: hasDefaultNegative ? positive.suffix : negative.suffix,
    minWhole: whole.replaceAll('#', '').length,
    maxWhole: whole.length,
    minDecimals: fraction.replaceAll('#', '').length,
    maxDecimals: fraction.length,
    groupSize,
    alwaysShowsPoint,
    exponentDigits: positive.exponentDigits,
    shift,
    decimal: (!monetary && symbols.decimal?.[0]) || locale.decimal,
    grouping: symbols.grouping?.[0] ?? locale.grouping,
  };
}
