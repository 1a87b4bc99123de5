import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { groupCount, javaRegex, javaReplacement, javaSplit, quoteRegex } from '../src/values/regex.js';

const marked = (pattern: string, text: string) => text.replace(javaRegex(pattern, { global: true }), '<$&>');
const syntax = fc.string({ unit: fc.constantFrom(...'\\QE[]().*+$^|{}-aé😀\n') });

describe("Java's regular expressions", () => {
  test.each([
    ['a(?i)b|c', 'aB Ab C', '<aB> Ab <C>'],
    ['(?i:a)b', 'Ab AB', '<Ab> AB'],
    ['(?i)é', 'É', 'É'],
    ['(?iu)é', 'É', '<É>'],
    ['(?i)[^a-c]', 'Bd', 'B<d>'],
    ['(?x) a b # note', 'ab', '<ab>'],
    ['a{2}{2}', 'aaa', '<aa>a'],
    ['a++a', 'aaa', 'aaa'],
    ['(?>a|ab)c', 'abc ac', 'abc <ac>'],
    ['(a++)(b)\\2', 'aabb', '<aabb>'],
    ['\\Q.*\\E+', '.** x', '<.**> x'],
    ['[a-z&&[^aeiou]]+', 'bead', '<b>ea<d>'],
    ['[]a-]+', 'a]-b', '<a]->b'],
    ['\\p{Alpha}+', 'aé', '<a>é'],
    ['(?U)\\w+', 'aé', '<aé>'],
    ['\\p{IsHan}\\p{InCJKUnifiedIdeographs}', '北京', '<北京>'],
    ['\\s', '\u00a0 ', '\u00a0< >'],
    ['\\h', '\u00a0', '<\u00a0>'],
    ['\\R', 'a\r\nb', 'a<\r\n>b'],
    ['a$', 'a\n', '<a>\n'],
    ['a\\z', 'a\n', 'a\n'],
    ['(?m)^.', 'a\r\nb', '<a>\r\n<b>'],
    ['.', '\u0085😀', '\u0085<😀>'],
    ['\\bt\\b', 'été t', 'été <t>'],
  ])('%s', (pattern, text, expected) => expect(marked(pattern, text)).toBe(expected));

  test('atomic groups leave the numbers of the others alone', () => {
    const regex = javaRegex('(?>x+)(a)b*+(?<last>c)', { global: true });
    expect(groupCount(regex)).toBe(2);
    expect('xxabc'.replace(regex, javaReplacement('$2$1${last}\\$$0'))).toBe('cac$xxabc');
  });

  test('a whole match does not stop before a last line break', () =>
    expect(javaRegex('a|ab$', { whole: true }).test('ab\n')).toBe(false));

  test.each(['(a', 'a)', '[a', '*a', '\\y', '\\G', '\\p{Nothing}'])('%s is refused with its text', (pattern) =>
    expect(() => javaRegex(pattern)).toThrow(`"${pattern}"`),
  );

  test.each(['$', '$3', 'a\\'])('the replacement %s is refused', (text) =>
    expect(() => javaReplacement(text, 2)).toThrow('The replacement'),
  );

  test('quoted text matches itself', () =>
    fc.assert(
      fc.property(syntax, (text) => javaRegex(quoteRegex(text), { whole: true }).test(text)),
      { seed: 1 },
    ));

  test('splitting and joining gives the text back', () =>
    fc.assert(
      fc.property(
        syntax,
        syntax,
        (text, mark) => javaSplit(text, javaRegex(quoteRegex(mark), { global: true }), -1).join(mark) === text,
      ),
      { seed: 2 },
    ));

  test("splitting keeps to Java's limits", () => {
    const comma = javaRegex('(,)', { global: true });
    expect([0, -1, 2].map((limit) => javaSplit(',a,,', comma, limit))).toEqual([
      ['', 'a'],
      ['', 'a', '', ''],
      ['', 'a,,'],
    ]);
  });
});
