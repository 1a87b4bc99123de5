import { collationTable } from './collation-table.js';
import { defaultLocaleCode } from './locale.js';

/** Java's strengths. At 0, only letters count. From `ACCENTS` on, accents, blanks and hyphens count too. */
const ACCENTS = 1;
const CASE = 2;
const IDENTICAL = 3;

/** The weights of texts are cached, because a sort compares each text many times. */
const MAX_CACHED_TEXTS = 1 << 14;

const letterOf = (weight: number): number => weight >>> 16;
const withoutCase = (weight: number): number => weight - (weight & 0xff);
const accentOf = (weight: number): number => (weight >>> 8) & 0xff;

/** Orders texts as Java's Collator does in a locale. Unlike Intl's, it ignores blanks and hyphens unless all letters are equal. */
export function collator(strength: number, locale = defaultLocaleCode()): (a: string, b: string) => number {
  const table = collationTable(locale);
  const cache = new Map<string, number[]>();
  function weightsOf(text: string): number[] {
    let weights = cache.get(text);
    if (weights) return weights;
    if (cache.size === MAX_CACHED_TEXTS) cache.clear();
    weights = table.weightsOf(text);
    if (strength < CASE) weights = weights.map(withoutCase);
    cache.set(text, weights);
    return weights;
  }
  return (a, b) => {
    if (a === b) return 0;
    const order = compareWeights(weightsOf(a), weightsOf(b), strength, table.accentsFromEnd);
    if (order || strength < IDENTICAL) return order;
    return a < b ? -1 : 1;
  };
}

function compareWeights(left: number[], right: number[], strength: number, accentsFromEnd: boolean): number {
  let tieBreak = 0;
  let seeksAccent = strength >= ACCENTS;
  let seeksCase = strength >= CASE;
  let i = 0;
  let j = 0;
  while (i < left.length || j < right.length) {
    const a = left.at(i);
    const b = right.at(j);
    const letterOrder = (a === undefined ? -1 : letterOf(a)) - (b === undefined ? -1 : letterOf(b));
    let accentOrder: number;
    if (!letterOrder) {
      i++;
      j++;
      accentOrder = accentOf(a as number) - accentOf(b as number);
      if (a === b && accentsFromEnd && letterOf(a as number) && !seeksAccent) {
        seeksAccent = strength >= ACCENTS;
        seeksCase = false;
      } else if (a !== b && !accentOrder && seeksAccent && seeksCase) {
        tieBreak = (a as number) - (b as number);
        seeksCase = false;
      }
    } else if (a !== undefined && !letterOf(a)) {
      i++;
      accentOrder = b === undefined ? accentOf(a) : a;
    } else if (b !== undefined && !letterOf(b)) {
      j++;
      accentOrder = -(a === undefined ? accentOf(b) : b);
    } else return Math.sign(letterOrder);
    if (accentOrder && seeksAccent) {
      tieBreak = accentOrder;
      seeksAccent = false;
    }
  }
  return Math.sign(tieBreak);
}
