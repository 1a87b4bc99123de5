import { doubleMetaphone as bothMetaphones } from 'double-metaphone';
import { trim } from './text.js';
import { ValueError } from './value.js';

/** Phonetic codes as Apache Commons Codec gives them to Kettle. */

const CODE_LENGTH = 4;

function englishLetters(text: string): string {
  const letters = text.replace(/\P{L}/gu, '').toUpperCase();
  const foreign = /[^A-Z]/u.exec(letters);
  if (foreign) throw new ValueError(`Soundex has no code for the letter ${foreign[0]} in "${text}".`);
  return letters;
}

/** Each letter's digit in a table from A to Z, with repeats made one. */
const digitsOf = (letters: string, table: string): string =>
  letters.replace(/./g, (letter) => table[letter.charCodeAt(0) - 65]).replace(/(.)\1+/g, '$1');

export function soundex(text: string): string {
  const letters = englishLetters(text);
  const digits = digitsOf(letters.replace(/(?!^)[HW]/g, ''), '01230120022455012623010202');
  return letters && (letters[0] + digits.slice(1).replaceAll('0', '')).padEnd(CODE_LENGTH, '0').slice(0, CODE_LENGTH);
}

export function refinedSoundex(text: string): string {
  const letters = englishLetters(text);
  return letters.charAt(0) + digitsOf(letters, '01360240043788015936020505');
}

export function doubleMetaphone(text: string): string | null {
  const word = trim(text, 'both');
  return word ? bothMetaphones(word)[0].slice(0, CODE_LENGTH) : null;
}

/** The first rule that matches at a place gives its sound and consumes what it matched. */
const metaphoneRules: [RegExp, string][] = [
  [/([^C])(?<=\1\1)|(?<=M)B$|(?<=S)C(?=[EIY])|(?<=C)K/y, ''],
  [/C(?=IA)/y, 'X'],
  [/C(?=[EIY])|Z/y, 'S'],
  [/(?<=S)C(?=H)|^C(?=H[AEIOU])/y, 'K'],
  [/C(?=H)|S(?=H|I[AO])|T(?=I[AO])/y, 'X'],
  [/DG[EIY]/y, 'J'],
  [/G(?=H(?![AEIOU]))|(?!^)G(?=N)|(?<=[CSPTG])H|[HWY](?![AEIOU])|T(?=CH)/y, ''],
  [/G(?=[EIY])/y, 'J'],
  [/[CGQ]/y, 'K'],
  [/P(?=H)|V/y, 'F'],
  [/T(?=H)/y, '0'],
  [/D/y, 'T'],
  [/X/y, 'KS'],
  [/(?!^)[AEIOU]|[^A-Z]/y, ''],
];

export function metaphone(text: string): string {
  if (text.length === 1) return text.toUpperCase();
  const word = text
    .toUpperCase()
    .replace(/^(?:[KGP](?=N)|A(?=E)|W(?=R)|(W)H|(X))/, (_, w?: string, x?: string) => w ?? (x ? 'S' : ''));
  let code = '';
  for (let at = 0; at < word.length && code.length < CODE_LENGTH;) {
    const rule = metaphoneRules.find(([pattern]) => {
      pattern.lastIndex = at;
      return pattern.test(word);
    });
    code += rule ? rule[1] : word[at];
    at = rule ? rule[0].lastIndex : at + 1;
  }
  return code.slice(0, CODE_LENGTH);
}
