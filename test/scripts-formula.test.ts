import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compileFormula } from '../src/languages/formula/compile.js';
import { UnsupportedError } from '../src/values/errors.js';
import { Decimal } from '../src/values/decimal.js';
import { javaDoubleText } from '../src/values/digits.js';
import { field } from '../src/values/field.js';
import { Layout } from '../src/values/layout.js';
import { ValueError } from '../src/values/value.js';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';

const layout = Layout.empty.add(
  field('n', 'Integer'),
  field('x', 'Number'),
  field('s', 'String'),
  field('blank', 'String'),
  field('d', 'Date'),
);
const evaluate = (text, type = 'String') =>
  compileFormula(text, layout, field('result', type))([7, 0.1, 'a.b', null, 86_400_000]);

describe('formulas', () => {
  test.each([
    ['[x] * 3 = 0.3', 'Boolean', true],
    ['1 + 2 * 3 ^ 2 & "!"', 'String', '19.0!'],
    ['-100 / 7 & ""', 'String', '-14.2857142857142857142857142857142857142857'],
    ['DAYS(DATE(2024; 10; 27); DATE(2021; 1; 3))', 'Integer', 1393],
    ['ATAN2(-1; 0) = PI()', 'Boolean', true],
    ['[n] / 2', 'Integer', 3],
    ['50% * [n]', 'Number', 3.5],
    ['IF([blank] = "a"; "yes"; "no")', 'String', null],
    ['IF(AND(NOT(ISBLANK([blank])); LEN([blank]) > 0); "yes"; "no")', 'String', 'no'],
    ['IF(TRUE(); "kept"; 1 / 0)', 'String', 'kept'],
    ['IF(ISERROR(FIND("@"; [s])); "none"; "found")', 'String', 'none'],
    ['SUBSTITUTE([s]; "."; "$&")', 'String', 'a$&b'],
    ['CHOOSE(2; "a"; "b") & CSVTEXT(ARRAYLEFT({1; 2; 3}; 2))', 'String', 'b1,2'],
    ['DATEDIF(DATE(2020; 2; 29); DATE(2024; 2; 28); "m")', 'Integer', 47],
    ['DATEDIF(DATE(2020; 2; 29); DATE(2024; 2; 28); "y")', 'Integer', 3],
    ['TEXT(MONTHEND(DATEVALUE("2024-02-03")); "dd/MM")', 'String', '29/02'],
  ])('%s', (text, type, expected) => expect(evaluate(text, type)).toBe(expected));

  test.each([
    ['1 / 0', 'Division by zero'],
    ['IF([n] > 1, 2, 3)', 'has , at character 11'],
    ['LEFT("a"', 'ends where'],
    ['ROUND([x]; 2)', 'no formula function ROUND'],
    ['[missing] + 1', '"missing" is not in the stream'],
    ['('.repeat(5000), 'nested more than'],
  ])('a clear error (%#)', (text, message) => expect(() => evaluate(text)).toThrow(message));

  test('later formulas see earlier results, and a failure names its row and field', async () => {
    const formula = [
      { field_name: 'half', formula_string: '10 / [n]', value_type: 'Number' },
      { field_name: 'n', formula_string: '[half] * 4', value_type: 'Integer', replace_field: 'n' },
    ];
    const steps = (rows) => ktr([grid('in', ['n:Integer'], rows), { name: 'f', type: 'Formula', formula }]);
    expect((await run(steps([['4']]))).rows.f).toEqual([['10', 2.5]]);
    expect((await run(steps([['4'], ['0']]))).log).toContain('Row 2: The formula for "half" failed: Division by zero.');
  });
});

describe('any text gives a result or a clear error', () => {
  const holdsFor = (texts) =>
    fc.assert(
      fc.property(texts, (text) => {
        try {
          expect(evaluate(text)).toSatisfy((value) => value === null || typeof value === 'string');
        } catch (error) {
          if (!(error instanceof ValueError || error instanceof UnsupportedError)) throw error;
        }
      }),
      { seed: 7, numRuns: 3000 },
    );
  const values = [
    '0',
    '1',
    '-3',
    '2.5',
    '1e300',
    '99999999999',
    '""',
    '"a"',
    '"("',
    '[n]',
    '[x]',
    '[s]',
    '[blank]',
    '[d]',
    'TRUE()',
    '{1;2}',
    '{}',
  ];
  const signs = ['+', '-', '*', '/', '^', '&', '=', '<'];
  const names =
    'IF AND SUM VAR MOD LEFT MID REPT TEXT FIND LIKE CHAR DATE TIME YEAR DATEDIF WEEKDAY CHOOSE FIXED CSVARRAY CSVTEXT PARSEDATE URLENCODE INT'.split(
      ' ',
    );

  test('random characters', () => holdsFor(fc.string({ unit: 'binary' })));

  test('random tokens', () =>
    holdsFor(
      fc.array(fc.constantFrom(...values, ...signs, ...names, ...'()[]{};|%," ')).map((tokens) => tokens.join('')),
    ));

  test('well-formed formulas', () => {
    const { term } = fc.letrec((tie) => ({
      term: fc.oneof(
        { maxDepth: 3 },
        fc.constantFrom(...values),
        fc.tuple(tie('term'), fc.constantFrom(...signs), tie('term')).map((parts) => `(${parts.join(' ')})`),
        fc
          .tuple(fc.constantFrom(...names), fc.array(tie('term'), { maxLength: 4 }))
          .map(([name, terms]) => `${name}(${terms.join(';')})`),
      ),
    }));
    holdsFor(term);
  });
});

test('a double becomes the decimal that Java prints for it', () => {
  const amounts = fc.tuple(fc.integer(), fc.nat(10)).map(([units, scale]) => units / 10 ** scale);
  fc.assert(
    fc.property(amounts, (value) => void expect(Decimal.ofDouble(value)).toEqual(Decimal.parse(javaDoubleText(value)))),
    { seed: 7, numRuns: 3000 },
  );
});
