import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { grid, ktr, scratch } from './support/files.js';
import { command, run } from './support/run.js';
import { column, feed, named, rowsOf } from './support/steps.js';

const SPILLING = { SAMOVAR_MEMORY_MB: '0.001', SAMOVAR_BATCH_ROWS: '2' };
const lines = (subject, ...types) => ({
  field: types.map((type) => ({ aggregate: type, subject, type, valuefield: '30' })),
});

const mergeJoin = (kind, step1 = 'left', step2 = 'right') => ({
  type: 'MergeJoin',
  join_type: kind,
  step1,
  step2,
  keys_1: { key: 'k' },
  keys_2: { key: 'k' },
});
const mergeRows = { type: 'MergeRows', reference: 'left', compare: 'right', keys: { key: 'k' }, flag_field: 'flag' };
const sides = (left, right) => [grid('left', ['k'], column(...left)), grid('right', ['k'], column(...right))];

describe('merges', () => {
  const sortedKeys = fc.array(fc.constantFrom('a', 'b', 'c', 'd'), { maxLength: 12 }).map((keys) => keys.sort());
  const numbered = (keys) => keys.map((key, i) => [key, String(i)]);

  test('one step as both inputs is an error', async () => {
    const { log } = await feed([grid('left', ['k'], column('a', 'b'))], { ...mergeRows, compare: 'left' });
    expect(log).toContain('The step "left" is named as two inputs.');
  });

  test('a join gives what nested loops give', async () => {
    const kinds = fc.constantFrom('INNER', 'LEFT OUTER', 'RIGHT OUTER', 'FULL OUTER');
    const property = fc.asyncProperty(
      sortedKeys.map(numbered),
      sortedKeys.map(numbered),
      kinds,
      async (left, right, kind) => {
        const alone = (rows, others) => rows.filter(([key]) => !others.some(([other]) => other === key));
        const expected = [
          ...left.flatMap((a) => right.filter((b) => a[0] === b[0]).map((b) => [...a, ...b])),
          ...(/LEFT|FULL/.test(kind) ? alone(left, right).map((a) => [...a, null, null]) : []),
          ...(/RIGHT|FULL/.test(kind) ? alone(right, left).map((b) => [null, null, ...b]) : []),
        ].sort((a, b) => (a[0] ?? a[2]).localeCompare(b[0] ?? b[2]));
        const inputs = [grid('left', ['k', 'n'], left), grid('right', ['k', 'n'], right)];
        expect(await rowsOf(inputs, mergeJoin(kind), SPILLING)).toEqual(expected);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test.each([
    ['Merge rows', mergeRows, ['a', 'B'], ['B', 'a'], 'k=B of "left"'],
    ['Merge join', mergeJoin('INNER'), ['b', 'a'], ['a', 'b'], 'k=a of "right"'],
    ['Merge join, on a key that comes back,', mergeJoin('LEFT OUTER'), ['a', 'b', 'a'], ['a', 'b'], 'k=a of "right"'],
  ])('%s fails once a key misses its match', async (_, step, left, right, message) => {
    const { ok, log } = await feed(sides(left, right), step, SPILLING);
    expect([ok, log]).toEqual([false, expect.stringContaining(message)]);
  });

  test('inputs in the same odd order still match', async () => {
    expect(await rowsOf(sides('cab', 'cab'), mergeRows)).toEqual([...'cab'].map((key) => [key, 'identical']));
  });

  test('a full multiway join fills the gaps with nulls', async () => {
    const steps = { number_input: 3, step0: 'left', step1: 'right', step2: 'third', keys: { key: ['k', 'k', 'k'] } };
    const inputs = [...sides('ab', 'bb'), grid('third', ['k'], column('c'))];
    expect(await rowsOf(inputs, { type: 'MultiwayMergeJoin', join_type: 'FULL OUTER', ...steps })).toEqual([
      ['a', null, null],
      ['b', 'b', null],
      ['b', 'b', null],
      [null, null, 'c'],
    ]);
  });

  test('Sorted merge follows a descending key', async () => {
    const step = { type: 'SortedMerge', fields: { field: { name: 'k', ascending: false } } };
    expect(await rowsOf(sides('zmB', 'mma'), step)).toEqual(column(...'zmmmaB'));
  });

  test('Join rows keeps the pairs that meet its condition', async () => {
    const compare = { condition: { leftvalue: 'k', function: '<', rightvalue: 'k_1' } };
    const rows = await rowsOf(sides('abc', 'abc'), { type: 'JoinRows', compare }, SPILLING);
    expect(rows.map((row) => row.join(''))).toEqual(['ab', 'ac', 'bc']);
  });

  test.each([
    [{ type: 'StreamLookup', from: 'b', lookup: { key: { name: 'k', field: 'k' } } }, 40],
    [mergeJoin('INNER', 'a', 'b'), 1600],
    [{ type: 'Append', head_name: 'a', tail_name: 'b' }, 80],
    [{ type: 'JoinRows' }, 1600],
    [{ type: 'BlockUntilStepsFinish', steps: { step: { name: 'b' } } }, 80],
  ])('a split stream rejoins past a full row set: $type', async (step, count) => {
    const source = { ...grid('in', ['k'], column(...'x'.repeat(40))), distribute: false };
    const steps = [source, { name: 'a', type: 'Dummy' }, { name: 'b', type: 'Dummy' }, { name: 'it', ...step }];
    const hops = ['a', 'b'].flatMap((name) => [
      ['in', name],
      [name, 'it'],
    ]);
    const { rows } = await run(ktr(steps, { hops, info: { size_rowset: 3 } }));
    expect(rows.it).toHaveLength(count);
  });
});

describe('aggregates', () => {
  const TYPES = [
    'SUM',
    'AVERAGE',
    'MIN',
    'MAX',
    'FIRST',
    'LAST_INCL_NULL',
    'COUNT_ALL',
    'CONCAT_COMMA',
    'PERCENTILE',
    'STD_DEV',
  ];

  test('Memory group by agrees with Group by, and spilling changes not even its order', async () => {
    const amounts = {
      Integer: fc.constantFrom('1', '-7', '9007199254740991', '9223372036854775807'),
      Number: fc.constantFrom('0.1', '-0.7', '12345678901234567890'),
      BigNumber: fc.constantFrom('0.10', '-7', '90071992547409.91'),
    };
    const table = fc
      .constantFrom(...Object.keys(amounts))
      .chain((type) =>
        fc.tuple(
          fc.constant(type),
          fc.array(fc.tuple(fc.nat(15), fc.option(amounts[type])), { minLength: 1, maxLength: 50, size: 'max' }),
        ),
      );
    const property = fc.asyncProperty(table, async ([type, rows]) => {
      const input = (data) => [grid('in', ['k:Integer', `v:${type}`], data)];
      const settings = { group: named('k'), fields: lines('v', ...TYPES) };
      const inMemory = await rowsOf(input(rows), { type: 'MemoryGroupBy', ...settings });
      expect(await rowsOf(input(rows), { type: 'MemoryGroupBy', ...settings }, SPILLING)).toEqual(inMemory);
      const sorted = await rowsOf(input(rows.toSorted((a, b) => a[0] - b[0])), { type: 'GroupBy', ...settings });
      expect(inMemory.toSorted((a, b) => a[0] - b[0])).toEqual(sorted);
    });
    await fc.assert(property, { seed: 1, numRuns: 20 });
  });

  test.each([
    ['Integer', ['9007199254740991', '2', null, '-1'], '9007199254740992'],
    ['BigNumber', ['0.10', '90071992547409.91', '90071992547409.91', '0.005'], '180143985094819.925'],
  ])('a sum of %ss stays exact', async (type, values, total) => {
    const step = { type: 'MemoryGroupBy', fields: lines('v', 'SUM') };
    expect(await rowsOf([grid('in', [`v:${type}`], column(...values))], step)).toEqual([[total]]);
  });

  test('a standard deviation skips nulls', async () => {
    const step = { type: 'MemoryGroupBy', fields: lines('v', 'STD_DEV') };
    expect(await rowsOf([grid('in', ['v:Number'], column(1, null, 3))], step)).toEqual([[1]]);
  });

  test('MIN and MAX of a lazy field are its values', async () => {
    const folder = scratch({ 'in.csv': '10\n9\n' });
    const fields = { field: { name: 'v', type: 'Integer' } };
    const csv = {
      name: 'in',
      type: 'CsvInput',
      filename: '${DIR}/in.csv',
      separator: ',',
      lazy_conversion: true,
      fields,
    };
    const { rows } = await run(ktr([csv, { name: 'it', type: 'MemoryGroupBy', fields: lines('v', 'MIN', 'MAX') }]), {
      folder,
    });
    expect(rows.it).toEqual([['9', '10']]);
  });

  test('Memory group by gives the same types with rows and without', async () => {
    const step = {
      name: 'it',
      type: 'MemoryGroupBy',
      give_back_row: true,
      fields: lines('v', 'MIN', 'MAX', 'SUM', 'AVERAGE'),
    };
    const typesFor = async (rows) =>
      (
        await run(ktr([grid('in', ['v:Integer'], rows), step, { name: 'types', type: 'StepMetastructure' }]))
      ).rows.types.map((row) => row[3]);
    expect(await typesFor([])).toEqual(await typesFor([[1]]));
    expect(await typesFor([])).toHaveLength(4);
  });

  test('Aggregate rows does not swap MIN and MAX', async () => {
    const fields = { field: ['MIN', 'MAX'].map((type) => ({ name: 'v', rename: type, type })) };
    expect(await rowsOf([grid('in', ['v:Number'], column(4, 1.5, -2))], { type: 'AggregateRows', fields })).toEqual([
      [-2, 4],
    ]);
  });

  test("Denormaliser reads text by the target's symbols only where it must", async () => {
    const target = { field_name: 'v', target_type: 'Number', target_decimal_symbol: ',', target_grouping_symbol: '.' };
    const fields = { field: ['a', 'b'].map((key) => ({ ...target, key_value: key, target_name: key })) };
    const input = grid(
      'in',
      ['k', 'v'],
      [
        ['a', '1.234,5'],
        ['b', '1.5'],
      ],
    );
    expect(await rowsOf([input], { type: 'Denormaliser', key_field: 'k', fields })).toEqual([[1234.5, 1.5]]);
  });
});

test.each([
  ['Date', '2024/02/29 00:00:00.000'],
  ['Timestamp', '2024-02-29 00:00:00'],
])('Stream lookup uses a %s default', async (type, text) => {
  const inputs = [grid('in', ['k'], column('x')), grid('ref', ['k', `day:${type}`], [['y', null]])];
  const lookup = { key: { name: 'k', field: 'k' }, value: { name: 'day', type, default: text } };
  const rows = await rowsOf(inputs, { type: 'StreamLookup', from: 'ref', lookup }, { 'user.timezone': 'UTC' });
  expect(rows).toEqual([['x', expect.stringMatching(/^2024-02-29T00:00:00/)]]);
});

test('Sample rows takes the union of overlapping ranges', async () => {
  const rows = await rowsOf([grid('in', ['k'], column(...'abcdef'))], { type: 'SampleRows', linesrange: '3..5,4' });
  expect(rows).toEqual(column(...'cde'));
});

test('the hash set tells apart keys whose Java hashes collide', async () => {
  const rows = await rowsOf([grid('in', ['k'], column('Aa', 'BB', 'Aa'))], { type: 'UniqueRowsByHashSet' });
  expect(rows).toEqual(column('Aa', 'BB'));
});

const textOutput = {
  type: 'TextFileOutput',
  separator: ',',
  format: 'UNIX',
  file: { name: '${DIR}/out', extention: 'csv' },
};

test.each([
  ['ABORT_WITH_ERROR', false],
  ['ABORT', true],
  ['SAFE_STOP', true],
])('%s keeps the file written so far', async (option, isOk) => {
  const steps = [
    grid('in', ['k'], column('a')),
    { name: 'out', ...textOutput },
    { name: 'it', type: 'Abort', abort_option: option, message: 'Enough' },
  ];
  const { ok, log, folder } = await run(ktr(steps));
  expect([ok, log]).toEqual([isOk, expect.stringContaining('Enough')]);
  expect(readFileSync(path.join(folder, 'out.csv'), 'utf8')).toBe('a\n');
});

test('a sort takes rows from other threads and puts all of them out through them', async () => {
  const numbers = Array.from({ length: 3000 }, (_, i) => (i * 7919) % 3000);
  const csv = {
    name: 'in',
    type: 'CsvInput',
    filename: '${DIR}/in.csv',
    separator: ',',
    fields: { field: { name: 'n', type: 'Integer', format: '0' } },
  };
  const sort = { name: 'it', type: 'SortRows', fields: { field: { name: 'n', ascending: true } } };
  const folder = scratch({
    'in.csv': numbers.join('\n'),
    'main.ktr': ktr([csv, sort, { name: 'out', ...textOutput }]),
  });
  const env = { SAMOVAR_FORCE_THREADS: 'Y', SAMOVAR_CHUNK_BYTES: '500', PENTAHO_DI_JAVA_OPTIONS: `-DDIR=${folder}` };
  expect((await command('pan', ['-file=main.ktr'], { cwd: folder, env })).code).toBe(0);
  expect(readFileSync(path.join(folder, 'out.csv'), 'utf8')).toBe(numbers.map((_, i) => `${i}\n`).join(''));
});

test('Stream lookup finds the last row of an Integer key, however the keys are spread', async () => {
  const near = fc.integer({ min: -3, max: 8 });
  const keys = fc.array(fc.oneof({ arbitrary: near, weight: 20 }, fc.constantFrom(null, 1e9, 2n ** 60n)), {
    minLength: 1,
  });
  const lookup = { key: { name: 'k', field: 'k' }, value: { name: 'at', type: 'Integer' } };
  const property = fc.asyncProperty(keys, keys, async (wanted, known) => {
    const references = known.map((key, at) => [key, at]);
    const inputs = [grid('in', ['k:Integer'], column(...wanted)), grid('ref', ['k:Integer', 'at:Integer'], references)];
    const rows = await rowsOf(inputs, { type: 'StreamLookup', from: 'ref', lookup });
    const expected = wanted.map((key) => (known.includes(key) ? known.lastIndexOf(key) : null));
    expect(rows.map(([, at]) => (at === null ? null : Number(at)))).toEqual(expected);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});
