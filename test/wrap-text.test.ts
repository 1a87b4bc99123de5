import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wrap } from '../src/formats/wrap-text.js';
import { widthOf } from '../src/values/text.js';

test('wrapped text keeps its characters, and no line is too wide', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'word', ' ', '汉', '😀', '\t', '_'), size: 'medium' });
  const property = fc.property(text, fc.integer({ min: 2, max: 20 }), (given, columns) => {
    const lines = wrap(given, columns);
    expect(lines.join('').replace(/\s/g, '')).toBe(given.replace(/\s/g, ''));
    expect(lines.filter((line) => widthOf(line) > columns)).toEqual([]);
  });
  fc.assert(property, { seed: 1 });
  expect(wrap('Load the 客户维度表', 13)).toEqual(['Load the 客户', '维度表']);
});
