// Java's named classes of characters, each as what goes between the brackets of a JavaScript class.

/** Each class in ASCII, and then under UNICODE_CHARACTER_CLASS. */
const posix: Record<string, [string, string]> = {
  lower: ['a-z', '\\p{Lowercase}'],
  upper: ['A-Z', '\\p{Uppercase}'],
  ascii: ['\\x00-\\x7f', '\\x00-\\x7f'],
  alpha: ['a-zA-Z', '\\p{Alphabetic}'],
  digit: ['0-9', '\\p{Nd}'],
  alnum: ['a-zA-Z0-9', '\\p{Alphabetic}\\p{Nd}'],
  punct: ['!-/:-@\\[-`{-~', '\\p{P}'],
  graph: ['!-~', '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}'],
  print: [' -~', '\\p{L}\\p{M}\\p{N}\\p{P}\\p{S}\\p{Cf}\\p{Co}\\p{Zs}'],
  blank: [' \\t', '\\p{Zs}\\t'],
  cntrl: ['\\x00-\\x1f\\x7f', '\\p{Cc}'],
  xdigit: ['0-9a-fA-F', '\\p{Nd}\\p{Hex_Digit}'],
  space: [' \\t-\\r', '\\p{White_Space}'],
  word: ['\\w', '\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\\p{Join_Control}'],
};

const properties: Record<string, string> = {
  javalowercase: '\\p{Lowercase}',
  javauppercase: '\\p{Uppercase}',
  javatitlecase: '\\p{Lt}',
  javaalphabetic: '\\p{Alphabetic}',
  javadigit: '\\p{Nd}',
  javaletter: '\\p{L}',
  javaletterordigit: '\\p{L}\\p{Nd}',
  javaspacechar: '\\p{Z}',
  javaisocontrol: '\\p{Cc}',
  javamirrored: '\\p{Bidi_Mirrored}',
  javawhitespace: '\\t-\\r\\x1c- \\u1680\\u2000-\\u2006\\u2008-\\u200a\\u2028\\u2029\\u205f\\u3000',
  ld: '\\p{L}\\p{Nd}',
  l1: '\\x00-\\xff',
  all: '\\s\\S',
  letter: '\\p{L}',
  titlecase: '\\p{Lt}',
  punctuation: '\\p{P}',
  control: '\\p{Cc}',
  whitespace: '\\p{White_Space}',
  hexdigit: '\\p{Nd}\\p{Hex_Digit}',
};

const blocks: Record<string, string> = {
  basiclatin: '\\x00-\\x7f',
  latin1supplement: '\\x80-\\xff',
  latinextendeda: '\\u0100-\\u017f',
  latinextendedb: '\\u0180-\\u024f',
  combiningdiacriticalmarks: '\\u0300-\\u036f',
  greek: '\\u0370-\\u03ff',
  cyrillic: '\\u0400-\\u04ff',
  hebrew: '\\u0590-\\u05ff',
  arabic: '\\u0600-\\u06ff',
  devanagari: '\\u0900-\\u097f',
  thai: '\\u0e00-\\u0e7f',
  latinextendedadditional: '\\u1e00-\\u1eff',
  generalpunctuation: '\\u2000-\\u206f',
  currencysymbols: '\\u20a0-\\u20cf',
  cjksymbolsandpunctuation: '\\u3000-\\u303f',
  hiragana: '\\u3040-\\u309f',
  katakana: '\\u30a0-\\u30ff',
  cjkunifiedideographs: '\\u4e00-\\u9fff',
  hangulsyllables: '\\uac00-\\ud7af',
  halfwidthandfullwidthforms: '\\uff00-\\uffef',
  emoticons: '\\u{1f600}-\\u{1f64f}',
};

const binaryProperties = /^(alphabetic|ideographic|lowercase|uppercase|assigned)$/i;
const keyOf = (name: string): string => name.replace(/[ _-]/g, '').toLowerCase();
const titled = (name: string): string => name.toLowerCase().replace(/(?<=^|_)./g, (first) => first.toUpperCase());

/** The class that `\p{name}` stands for. */
export function propertyClass(name: string, unicode: boolean): string {
  const [, prefix = '', bare] = /^(Is|In|\w+=)?(.*)$/s.exec(name) as RegExpExecArray;
  const key = keyOf(bare);
  if (/^(In|blk=|block=)$/.test(prefix)) {
    if (Object.hasOwn(blocks, key)) return blocks[key];
    throw new SyntaxError(`the Unicode block ${bare} is not supported`);
  }
  if (Object.hasOwn(posix, key)) return posix[key][unicode || prefix === 'Is' ? 1 : 0];
  if (Object.hasOwn(properties, key)) return properties[key];
  if (/^(LC|[CLMNPSZ][a-z]?)$/.test(bare)) return `\\p{${bare}}`;
  return binaryProperties.test(bare) ? `\\p{${titled(bare)}}` : `\\p{Script=${titled(bare)}}`;
}

/** The first unsupported part of Java's regex syntax in a text, which may be a pattern or code that holds one. */
export function lackingInRegex(text: string): string | undefined {
  if (!text.includes('\\')) return undefined;
  for (const [whole, block] of text.matchAll(/\\[pP]\{(?:In|blk=|block=)([\w -]+)}/g))
    if (!Object.hasOwn(blocks, keyOf(block))) return whole;
  return /(?<=(?:^|[(|]|\?:|\?<=|\("\\)\\?)\\G/.exec(text)?.[0];
}

/** The class that a backslash and a lower-case letter stand for, if any. */
export function shorthandClass(letter: string, unicode: boolean): string | undefined {
  if (letter === 'h') return ' \\t\\xa0\\u1680\\u180e\\u2000-\\u200a\\u202f\\u205f\\u3000';
  if (letter === 'v') return '\\n-\\r\\x85\\u2028\\u2029';
  const name = { d: 'digit', s: 'space', w: 'word' }[letter];
  return name && posix[name][unicode ? 1 : 0];
}

export function characterSource(code: number): string {
  if (!(code <= 0x10ffff)) throw new Error('it names a character that does not exist');
  const character = String.fromCodePoint(code);
  return /\w/.test(character) ? character : `\\u{${code.toString(16)}}`;
}

/** The letters of the other case for those from `first` to `last`. */
export function otherCases(first: number, last: number, unicode: boolean): string {
  const lastWithCase = unicode ? 0x1e943 : 0x7a;
  let source = '';
  for (let code = first; code <= Math.min(last, lastWithCase); code++) {
    const letter = String.fromCodePoint(code);
    const upper = letter.toUpperCase();
    for (const other of new Set([upper, letter.toLowerCase(), upper.toLowerCase()])) {
      const otherCode = other.codePointAt(0) as number;
      if (other.length === letter.length && (otherCode < first || otherCode > last))
        source += characterSource(otherCode);
    }
  }
  return source;
}
