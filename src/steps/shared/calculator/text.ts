import { cdata, escapeHtml, escapeSql, escapeXml, unescapeHtml, unescapeXml } from '../../../values/escape.js';
import { doubleMetaphone, metaphone, refinedSoundex, soundex } from '../../../values/phonetic.js';
import { damerauLevenshtein, jaro, jaroWinkler, levenshtein, needlemanWunsch } from '../../../values/similarity.js';
import { ValueError } from '../../../values/value.js';
import * as words from '../../../values/words.js';
import { binary, returning, nativeText, unary, type CalculatorFunction } from './formula.js';

const edit = (apply: (text: string) => string | null): CalculatorFunction =>
  returning('String', ({ a }) => unary(nativeText(a), apply));

const measure = (type: 'Integer' | 'Number', apply: (a: string, b: string) => number): CalculatorFunction =>
  returning(type, ({ a, b }) => binary(nativeText(a), nativeText(b), apply));

/** Writes each character's code with the given number of hexadecimal digits. */
const toHex = (digits: number): CalculatorFunction =>
  returning('String', ({ a }) => {
    const hex = (character: string): string => character.charCodeAt(0).toString(16).padStart(4, '0').slice(-digits);
    return unary(a.readerAs('String'), (text) => text.replace(/./gs, hex).toUpperCase());
  });

const fromHex = (digits: number): CalculatorFunction =>
  returning('String', ({ a }) => {
    const code = new RegExp(`.{${digits}}`, 'g');
    return unary(a.readerAs('String'), (text) => {
      if (/[^\da-f]/i.test(text)) throw new ValueError(`"${text}" is not hexadecimal.`, a.field.name);
      const filled = text.padStart(Math.ceil(text.length / digits) * digits, '0');
      return filled.replace(code, (hex) => String.fromCharCode(parseInt(hex, 16))) || null;
    });
  });

export const textFunctions = {
  INIT_CAP: edit(words.initCap),
  UPPER_CASE: edit((text) => text.toUpperCase()),
  LOWER_CASE: edit((text) => text.toLowerCase()),
  MASK_XML: edit(escapeXml),
  UNESCAPE_XML: edit(unescapeXml),
  USE_CDATA: edit(cdata),
  ESCAPE_HTML: edit(escapeHtml),
  UNESCAPE_HTML: edit(unescapeHtml),
  ESCAPE_SQL: edit(escapeSql),
  REMOVE_CR: edit(words.withoutCr),
  REMOVE_LF: edit(words.withoutLf),
  REMOVE_CRLF: edit(words.withoutLineEnds),
  REMOVE_TAB: edit(words.withoutTabs),
  GET_ONLY_DIGITS: edit((text) => (text ? words.digitsOnly(text) : null)),
  REMOVE_DIGITS: edit((text) => (text ? words.withoutDigits(text) : null)),
  STRING_LEN: returning('Integer', ({ a }) => {
    const read = nativeText(a);
    return (row) => read(row)?.length ?? 0;
  }),
  SUBSTITUTE_VARIABLE: returning('String', ({ a, variables }) =>
    unary(nativeText(a), (text) => variables.expand(text)),
  ),
  BYTE_TO_HEX_ENCODE: toHex(2),
  HEX_TO_BYTE_DECODE: fromHex(2),
  CHAR_TO_HEX_ENCODE: toHex(4),
  HEX_TO_CHAR_DECODE: fromHex(4),
  SOUNDEX: edit(soundex),
  REFINED_SOUNDEX: edit(refinedSoundex),
  METAPHONE: edit(metaphone),
  DOUBLE_METAPHONE: edit(doubleMetaphone),
  LEVENSHTEIN_DISTANCE: measure('Integer', levenshtein),
  DAMERAU_LEVENSHTEIN: measure('Integer', damerauLevenshtein),
  NEEDLEMAN_WUNSH: measure('Integer', needlemanWunsch),
  JARO: measure('Number', jaro),
  JARO_WINKLER: measure('Number', jaroWinkler),
} satisfies Record<string, CalculatorFunction>;
