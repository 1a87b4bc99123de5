import fc from 'fast-check';
import { expect, test } from 'vitest';
import { workingDays } from '../src/values/date-difference.js';
import { Decimal } from '../src/values/decimal.js';
import { cdata, escapeHtml, escapeXml, unescapeHtml, unescapeXml } from '../src/values/escape.js';
import { doubleMetaphone, metaphone, refinedSoundex, soundex } from '../src/values/phonetic.js';
import { roundDecimal, roundDouble } from '../src/values/rounding.js';
import { damerauLevenshtein, jaroWinkler, levenshtein, pairSimilarity } from '../src/values/similarity.js';
import { DAY } from '../src/values/time-units.js';
import { isWellFormedXml } from '../src/values/well-formed.js';
import { utc } from '../src/values/zone.js';

test('a double rounds as its decimal text does', () => {
  const modes = fc.constantFrom('HALF_CEILING', 'HALF_UP', 'HALF_EVEN', 'HALF_DOWN', 'UP', 'FLOOR');
  fc.assert(
    fc.property(fc.integer(), fc.integer({ min: -2, max: 6 }), modes, (thousandths, places, mode) => {
      const value = thousandths / 1000;
      return Object.is(
        roundDouble(value, places, mode),
        roundDecimal(Decimal.ofDouble(value), places, mode).toNumber(),
      );
    }),
    { seed: 3, numRuns: 3000 },
  );
});

test('working days are those that a walk through the calendar counts', () =>
  fc.assert(
    fc.property(fc.integer({ min: -500, max: 500 }), fc.nat(60), (first, span) => {
      const weekdays = Array.from({ length: span + 1 }, (_, i) => new Date((first + i) * DAY).getUTCDay() % 6);
      return workingDays((first + span) * DAY, first * DAY, utc) === weekdays.filter(Boolean).length;
    }),
    { seed: 4 },
  ));

test('escaped text is ASCII and reads back', () =>
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(escapeXml(text) + escapeHtml(text)).not.toMatch(/[<>"\x80-\uffff]/);
      expect([unescapeXml(escapeXml(text)), unescapeHtml(escapeHtml(text))]).toEqual([text, text]);
    }),
    { seed: 5 },
  ));

test('text cannot end its CDATA section', () => expect(cdata('a]]>b')).toBe('<![CDATA[a]]]]><![CDATA[>b]]>'));

test('phonetic codes', () => {
  expect(['topology', 'Hajji', 'McHugh', 'laugh', 'Jose'].map(doubleMetaphone)).toEqual([
    'TPLJ',
    'HJ',
    'MK',
    'LF',
    'HS',
  ]);
  expect(['Wright', 'science', 'edge'].map(metaphone)).toEqual(['RT', 'SNS', 'EJ']);
  expect([soundex('Pfister'), refinedSoundex('testing')]).toEqual(['P236', 'T6036084']);
  expect(() => soundex('Müller')).toThrow('Ü');
});

test('distances and similarities', () => {
  expect([levenshtein('form', 'from'), damerauLevenshtein('form', 'from'), levenshtein('', 'x'.repeat(300))]).toEqual([
    2, 1, 300,
  ]);
  expect(jaroWinkler('DWAYNE', 'DUANE')).toBeCloseTo(0.84);
  expect(pairSimilarity('FRANCE', 'FRENCH')).toBe(0.4);
});

test('well-formed XML has one root and knows its entities', () => {
  expect(['', '<a/><b/>', '<a/>x', '<a>&nbsp;</a>', '<a x="<"/>'].filter(isWellFormedXml)).toEqual([]);
  expect(isWellFormedXml('<!DOCTYPE a [<!ENTITY e "x">]><a>&e;&amp;</a>')).toBe(true);
});

test('the edit distance is the same for short texts and for long ones', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', 'b', 'c', '語'), maxLength: 34, size: 'max' });
  const start = 'x'.repeat(33);
  fc.assert(
    fc.property(texts, texts, (a, b) => levenshtein(a, b) === levenshtein(start + a, start + b)),
    { seed: 1, numRuns: 1000 },
  );
});

test('an exact quotient of small amounts is that of the long division', () => {
  const amounts = (units) =>
    fc.tuple(units, fc.integer({ min: -2, max: 6 })).map(([a, scale]) => new Decimal(a, scale));
  const divisors = fc
    .oneof(fc.integer({ min: -50, max: 50 }), fc.constantFrom(1024, 625, 2 ** 40, 3000))
    .filter(Boolean);
  fc.assert(
    fc.property(amounts(fc.oneof(fc.integer(), fc.maxSafeInteger())), amounts(divisors), (a, b) => {
      const long = a.divideToPrecision(b, 100, 'DOWN');
      expect(a.divideExactly(b)).toEqual(long.multiply(b).compare(a) === 0 ? long : undefined);
    }),
    { seed: 1, numRuns: 1000 },
  );
});
