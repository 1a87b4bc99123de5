// Phonetic codes, as Apache Commons Codec gives them to Kettle.
import { trim } from './text.js';
import { ValueError } from './value.js';

const CODE_LENGTH = 4;

function englishLetters(text: string): string {
  const letters = text.replace(/\P{L}/gu, '').toUpperCase();
  const foreign = /[^A-Z]/u.exec(letters);
  if (foreign) throw new ValueError(`Soundex has no code for the letter ${foreign[0]} in "${text}".`);
  return letters;
}

/** Each letter's digit in a table from A to Z, with repeated digits merged. */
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

type Rule = [pattern: RegExp, sound: string];

/** The first rule that matches at a place gives its sound and consumes what it matched. Without one, a letter is its own sound. */
function spell(word: string, rules: Rule[]): string {
  let code = '';
  for (let at = 0; at < word.length && code.length < CODE_LENGTH;) {
    const rule = rules.find(([pattern]) => {
      pattern.lastIndex = at;
      return pattern.test(word);
    });
    code += rule ? rule[1] : word[at];
    at = rule ? rule[0].lastIndex : at + 1;
  }
  return code.slice(0, CODE_LENGTH);
}

const metaphoneRules: Rule[] = [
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
  return spell(word, metaphoneRules);
}

/** The rules of Double Metaphone's first code, which is the only one that Kettle uses. */
const doubleMetaphoneRules: Rule[] = [
  [/^[GKP](?=N)|^W(?=R)|^P(?=S)/y, ''],
  [/^[AEIOUY]/y, 'A'],
  [/BB?/y, 'P'],
  [/Ç|^CA(?=ESAR)|^X/y, 'S'],
  [/CH(?=IA)|(?<=[^AEIOUY]A)CH(?![IE])|(?<=[BM]A)CH(?=ER)|(?!^)CH(?=AE)/y, 'K'],
  [/^CH(?=ARAC|ARIS|OR(?!E)|YM|IA|EM)|(?<=^(?:V[AO]N |SCH).*|^M(?:C.*)?)CH|(?<=^S)CH/y, 'K'],
  [/(?<=OR)CH(?=ES|ID)|(?<=AR)CH(?=IT)|CH(?=[TS])|(?<=^|[AOUE])CH(?=[LRNMBHFVW ]|$)/y, 'K'],
  [/CH|CCI(?=A)/y, 'X'],
  [/(?<!WI)CZ/y, 'S'],
  [/(?<=^A)CC(?:[IE]|H(?!U))|(?<=U)CCE(?=[ES])/y, 'KS'],
  [/(?<!^M)CC(?:[IE]|H(?!U))/y, 'X'],
  [/(?<!^M)CC|C[KGQ]/y, 'K'],
  [/C[IEY]/y, 'S'],
  [/C(?: [CQG]|C(?![EI]))?/y, 'K'],
  [/DG[IEY]/y, 'J'],
  [/DG/y, 'TK'],
  [/D[TD]?/y, 'T'],
  [/FF?|VV?|PH/y, 'F'],
  [/(?<=[^AEIOUY])GH|^GH(?!I)/y, 'K'],
  [/^GH/y, 'J'],
  [/(?<=[BHD]..?|[BH]...)GH/y, ''],
  [/(?<=[CGLRT].U)GH/y, 'F'],
  [/(?<=I)GH/y, ''],
  [/GH/y, 'K'],
  [/(?<=^[AEIOUY])GN|GN(?=EY|.*(?:[WK]|CZ))|(?<=(?:[WK]|CZ).*)GN/y, 'KN'],
  [/GN/y, 'N'],
  [/GL(?=I)(?<!(?:[WK]|CZ).*)(?!.*(?:[WK]|CZ))/y, 'KL'],
  [/^G(?:Y|E(?=[SPBLYIR])|I(?=[BLNE]))|(?<!^[DRM]AN(?=GER)|^[DRM]ANGER.*|[EI]|[RO](?=GY))G(?:E(?=R)|Y)/y, 'K'],
  [/(?<=^(?:V[AO]N |SCH).*)G[EIY]|(?<=^(?:V[AO]N |SCH).*[AO])GG(?=I)|GE(?=T)/y, 'K'],
  [/G[EIY]|(?<=[AO])GG(?=I)/y, 'J'],
  [/GG?|KK?|QQ?/y, 'K'],
  [/(?<=^|[AEIOUY])H[AEIOUY]/y, 'H'],
  [/^J(?=OSE(?: |$))|(?<=^SAN .*)J/y, 'H'],
  [/J(?=OSE)|^JJ?|J$|(?<![SKL])J(?![LTKSNMBZ])J?/y, 'J'],
  [/JJ?/y, ''],
  [/LL?/y, 'L'],
  [/(?<=U)MB(?=$|ER)|MM?/y, 'M'],
  [/NN?|Ñ/y, 'N'],
  [/P[PB]?/y, 'P'],
  [/(?<=(?<!M[EA])IE)R$(?<!(?:[WK]|CZ).*)/y, ''],
  [/RR?/y, 'R'],
  [/(?<=[IY])S(?=L)|(?<=[AO]I)S$/y, ''],
  [/SH(?=EIM|OEK|OLM|OLZ)/y, 'S'],
  [/^S(?=UGAR)|SH/y, 'X'],
  [/SI[OA]|SZ|SC[IEY]/y, 'S'],
  [/SCH(?=OO|UY|ED|EM)|SC(?!H).?/y, 'SK'],
  [/SCH|TI(?:O(?=N)|A)|TCH/y, 'X'],
  [/SS?/y, 'S'],
  [/TH(?=[OA]M)|(?<=^(?:V[AO]N |SCH).*)(?:TH|TT(?=H))/y, 'T'],
  [/TH|TT(?=H)/y, '0'],
  [/T[TD]?/y, 'T'],
  [/WR/y, 'R'],
  [/^W(?=[AEIOUYH])/y, 'A'],
  [/(?<!^SCH.*)WI[CT]Z/y, 'TS'],
  [/(?<=[AO]U)X$/y, ''],
  [/X[CX]?/y, 'KS'],
  [/ZH/y, 'J'],
  [/ZZ?/y, 'S'],
  [/[^]/y, ''],
];

export function doubleMetaphone(text: string): string | null {
  const word = trim(text, 'both').toUpperCase();
  return word ? spell(word, doubleMetaphoneRules) : null;
}
