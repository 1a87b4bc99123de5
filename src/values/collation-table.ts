import { createRequire } from 'node:module';

/** A file of `data/collation/`. It holds the weights that Java 17's collator gives in one locale. */
interface StoredTable {
  accentsFromEnd?: boolean;
  swapsLeadingVowels?: boolean;
  /** The characters that have no weight at all. */
  ignored: string;
  /** Runs of characters whose letter weights follow each other, keyed by the weight of the first. */
  letters: Record<string, string>;
  /** The weights of any other character or sequence, each as `letter.accent.case`. */
  others: Record<string, string>;
  /** The characters that weigh the same as their decomposed forms. */
  composed: string;
}

/** The locales with a table under their own name. */
const OWN_TABLES = 'ar cs da el es et fi fr he hi hr hu is ja ko lt lv no pl ro ru sk sl sv th tr uk vi zh zh_TW'.split(
  ' ',
);

const SHARED_TABLES: Partial<Record<string, string>> = {
  ...{ be: 'ru', bg: 'ru', mk: 'ru', sr: 'ru', ca: 'fr', sq: 'fr' },
  ...{ iw: 'he', nb: 'no', nn_NO: 'no', zh_HK: 'zh_TW' },
};

/** A character that the table lacks has this weight, and then its own code for a letter weight. */
const UNLISTED = 0x7fff_0000;

/** Thai and Lao write these vowels before the consonant that they follow in speech. */
const LEADING_VOWELS = /([\u0e40-\u0e44](?=[\u0e01-\u0e2e])|[\u0ec0-\u0ec4](?=[\u0e81-\u0eae]))(.)/g;

const weightOf = (letter: number, accent = 0, letterCase = 0): number => letter * 0x10000 + (accent << 8) + letterCase;

/** Turns texts into weights, each of which holds a letter in its high 16 bits, then an accent and a case in 8 each. */
export class CollationTable {
  /** Whether, as in French, the last difference of accents decides, and not the first. */
  readonly accentsFromEnd: boolean;
  readonly #swapsLeadingVowels: boolean;
  readonly #weights = new Map<string, number[]>();
  /** For each character that starts sequences with weights of their own, the length of the longest. */
  readonly #longest = new Map<string, number>();

  constructor({ accentsFromEnd = false, swapsLeadingVowels = false, ignored, letters, others, composed }: StoredTable) {
    this.accentsFromEnd = accentsFromEnd;
    this.#swapsLeadingVowels = swapsLeadingVowels;
    for (const character of ignored) this.#list(character, [0]);
    for (const [first, run] of Object.entries(letters))
      for (const [i, character] of Array.from(run).entries()) this.#list(character, [weightOf(Number(first) + i)]);
    for (const [text, written] of Object.entries(others)) {
      const weights = written.split(' ').map((each) => weightOf(...(each.split('.').map(Number) as [number])));
      this.#list(text, weights);
    }
    for (const character of composed) this.#list(character, this.weightsOf(character.normalize('NFD')));
  }

  weightsOf(given: string): number[] {
    const text = this.#swapsLeadingVowels ? given.replace(LEADING_VOWELS, '$2$1') : given;
    const all: number[] = [];
    for (let at = 0; at < text.length;) {
      let length = Math.min(this.#longest.get(text[at]) ?? 1, text.length - at);
      while (length > 1 && !this.#weights.has(text.slice(at, at + length))) length--;
      const listed = this.#weights.get(text.slice(at, at + length));
      if (listed) all.push(...listed);
      else {
        length = (text.codePointAt(at) as number) > 0xffff ? 2 : 1;
        all.push(UNLISTED);
        for (let i = 0; i < length; i++) all.push(weightOf(text.charCodeAt(at + i)));
      }
      at += length;
    }
    return all;
  }

  #list(text: string, weights: number[]): void {
    this.#weights.set(text, weights);
    if (text.length > (this.#longest.get(text[0]) ?? 1)) this.#longest.set(text[0], text.length);
  }
}

const built = new Map<string, CollationTable>();

/** The table of a locale such as `sv_SE`. Most languages have that of English. */
export function collationTable(locale: string): CollationTable {
  const codes = [locale, locale.split('_')[0]].map((code) => SHARED_TABLES[code] ?? code);
  const name = codes.find((code) => OWN_TABLES.includes(code)) ?? 'en';
  if (!built.has(name))
    built.set(name, new CollationTable(createRequire(import.meta.url)(`#data/collation/${name}.json`) as StoredTable));
  return built.get(name) as CollationTable;
}
