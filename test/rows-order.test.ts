import { describe, expect, test } from 'vitest';
import { grid, ktr } from './support/files.js';
import { run } from './support/run.js';
import { column, named, rowsOf } from './support/steps.js';

// The orders in this file are those that Java 17's HashMap and Collator give.

const SPILLING = { SAMOVAR_MEMORY_MB: '0.001', SAMOVAR_BATCH_ROWS: '2' };
const groupByKey = (...field) => ({ type: 'MemoryGroupBy', group: named('k'), fields: { field } });

describe('Memory group by', () => {
  test.each([
    ['String', ['pear', 'fig', null, 'plum', 'é', 'apple'], [2, 4, 5, 1, 3, 0]],
    ['Integer', ['9000', '-1', '33', null, '9007199254740993', '9'], [4, 1, 3, 5, 2, 0]],
    ['Number', ['1.5', '-0.25', '100', '0.1', null, '7'], [5, 4, 2, 3, 1, 0]],
    ['BigNumber', ['1.50', '1.5', '-7', '12345678901234567890.5', '300'], [2, 1, 4, 0, 3]],
    ['Boolean', ['N', null, 'Y'], [1, 2, 0]],
    ['Date:yyyy-MM-dd', ['2024-01-01', '2024-02-29', '1969-12-31', '2000-01-01'], [3, 0, 2, 1]],
    ['Timestamp:yyyy-MM-dd', ['2024-01-01', '2024-02-29', '1969-12-31', '2000-01-01'], [3, 0, 2, 1]],
    ['Binary', ['b', 'é', 'ab', 'a'], [3, 0, 1, 2]],
    ['Internet Address', ['10.0.0.9', '2001:db8::ff80:1', '192.168.1.1', '::1', 'fe80::90a0'], [3, 2, 0, 1, 4]],
  ])("puts out keys of the type %s in Kettle's order", async (type, keys, order) => {
    const input = grid(
      'in',
      [`k:${type}`, 'n:Integer'],
      keys.map((key, i) => [key, i]),
    );
    for (const memory of [{}, SPILLING]) {
      const step = groupByKey({ aggregate: 'n', subject: 'n', type: 'MAX' });
      const rows = await rowsOf([input], step, { 'user.timezone': 'UTC', ...memory });
      expect(rows.map(([, n]) => Number(n))).toEqual(order);
    }
  });

  test.each([
    [6144, [4513830, 44655241, 4276260, 44417671, 5226540]],
    [6145, [4276260, 44417671, 5226540, 3801120, 44892811]],
    [12289, [3801120, 84083942, 44892811, 45843091, 83133662]],
  ])('keeps that order with %i keys, around where the map grows', async (limit, first) => {
    const counter = { use_counter: true, start_at: 0, increment_by: 7919, max_value: 1e9 };
    const { rows } = await run(
      ktr([
        { name: 'rows', type: 'RowGenerator', limit },
        { name: 'keys', type: 'Sequence', valuename: 'k', ...counter },
        { name: 'it', ...groupByKey() },
      ]),
    );
    expect(rows.it.slice(0, 5).flat().map(Number)).toEqual(first);
  });
});

describe('BigNumbers that differ in their trailing zeros', () => {
  const amounts = grid('in', ['k:BigNumber'], column('1.50', '1.5'));

  test.each([
    [{}, [null, 'found']],
    [{ preserve_memory: true }, [null, 'found']],
    [{ preserve_memory: true, sorted_list: true }, ['found', 'found']],
  ])('match in Stream lookup only in a sorted list: %j', async (mode, found) => {
    const lookup = { key: { name: 'k', field: 'k' }, value: { name: 'v', rename: 'v', type: 'String' } };
    const table = grid('table', ['k:BigNumber', 'v'], [['1.5', 'found']]);
    const rows = await rowsOf([amounts, table], { type: 'StreamLookup', from: 'table', lookup, ...mode });
    expect(rows.map(([, v]) => v)).toEqual(found);
  });

  test('are different cases', async () => {
    const cases = { case: { value: '1.5', target_step: 'hit' } };
    const steps = [amounts, { name: 'it', type: 'SwitchCase', fieldname: 'k', case_value_type: 'BigNumber', cases }];
    expect((await run(ktr([...steps, { name: 'hit', type: 'Dummy' }]))).rows.hit).toHaveLength(1);
  });
});

describe('a sort with a collator', () => {
  const sorted = async (words, language, strength, more = {}) => {
    const key = { name: 'w', ascending: true, collator_enabled: true, collator_strength: strength };
    const step = { type: 'SortRows', fields: { field: key }, ...more };
    const rows = await rowsOf([grid('in', ['w'], column(...words))], step, { 'user.language': language, ...SPILLING });
    return rows.join('|');
  };

  test.each([
    [0, 'a b|ab|Ab|a-b|áb|aB|a c|z|Ж|ж'],
    [1, 'ab|Ab|aB|a b|áb|a-b|a c|z|Ж|ж'],
    [2, 'ab|aB|Ab|a b|áb|a-b|a c|z|Ж|ж'],
    [3, 'ab|aB|Ab|a b|áb|a-b|a c|z|Ж|ж'],
  ])('at strength %i', async (strength, expected) => {
    expect(await sorted('a b|ab|Ab|a-b|áb|a c|aB|ж|Ж|z'.split('|'), 'en', strength)).toBe(expected);
  });

  test.each([
    ['fr', 'cote|côte|coté|côté'],
    ['es', 'nube|ñu|oso'],
    ['sv', 'and|zon|åka|ära|öl'],
    ['cs', 'cena|hora|chata|ihned'],
    ['ru', 'б|е|ё|ж|Я'],
    ['zh', '啊|北|上|中'],
  ])('in the language %s', async (language, expected) => {
    expect(await sorted(expected.split('|').reverse(), language, 2)).toBe(expected);
  });

  test('takes composed and decomposed letters for the same, except at the highest strength', async () => {
    expect(await sorted(['é', 'e\u0301'], 'en', 2, { unique_rows: true })).toBe('é');
    expect(await sorted(['é', 'e\u0301'], 'en', 3, { unique_rows: true })).toBe('e\u0301|é');
  });
});
