import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { named } from './support/steps.js';
import { csvInput, declared, textOutput } from './support/text.js';

const columns = ['id:Integer', 'a', 'b', 'n:Integer'];
const lines = Array.from({ length: 30 }, (_, i) => `${i % 7};a${i % 3};${i % 4 ? `"b;${i % 5}"` : ''};${i}`);
const input = ['id;a;b;n', ...lines].join('\n');
const sortedBy = (name) => ({ type: 'SortRows', fields: { field: [{ name, ascending: true }] } });
const writing = (names) => textOutput({ fields: declared(names) });

/** Watched steps put out every field, so a watched run is the measure. */
async function expectSameUnwatched(source, content = input, properties = {}) {
  const outputs = [];
  for (const watch of [true, false]) {
    const { ok, log, folder } = await run(source, { folder: scratch({ 'in.txt': content }), watch, properties });
    expect(ok, log).toBe(true);
    outputs.push(readFileSync(path.join(folder, 'out.txt'), 'utf8'));
  }
  expect(outputs[1]).toBe(outputs[0]);
  return outputs[0];
}

test('fields that a reader leaves out change no output', async () => {
  const name = fc.constantFrom('a', 'B', 'n');
  const totals = { field: ['a', 'b', 'n'].map((each) => ({ aggregate: each, subject: each, type: 'MAX' })) };
  const step = fc.oneof(
    fc.constant({ type: 'Dummy' }),
    name.map(sortedBy),
    name.map((leftvalue) => ({ type: 'FilterRows', compare: { condition: { leftvalue, function: 'IS NOT NULL' } } })),
    fc.constant({
      type: 'SelectValues',
      fields: { field: ['ba', 'ab'].map(([name, rename]) => ({ name, rename })), select_unspecified: true },
    }),
    fc.constant({ type: 'GroupBy', group: named('id'), fields: totals }),
    fc.constant({ type: 'MemoryGroupBy', group: named('id'), fields: totals }),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 3 }), name, name, async (steps, copied, written) => {
    const copy = { type: 'Calculator', calculation: { field_name: 'c', calc_type: 'COPY_FIELD', field_a: copied } };
    const typed = { ...copy, calculation: { ...copy.calculation, value_type: 'String' } };
    const middle = [...steps, typed].map((each, i) => ({ name: `step ${i}`, ...each }));
    await expectSameUnwatched(ktr([csvInput(columns), ...middle, writing(['id:Integer', 'c', written])]));
  });
  await fc.assert(property, { seed: 2, numRuns: 40 });
});

test.each([
  [
    'a join',
    { type: 'MergeJoin', join_type: 'INNER', step1: 'l', step2: 'r', keys_1: { key: 'n' }, keys_2: { key: 'n' } },
    'a_1',
  ],
  [
    'a look-up',
    { type: 'StreamLookup', from: 'r', lookup: { key: { name: 'n', field: 'n' }, value: { name: 'a', rename: 'z' } } },
    'z',
  ],
])('%s gets the fields that it renames', async (_, step, name) => {
  const readers = ['l', 'r'].map((name) => csvInput(columns, { name }));
  const hops = [
    ['l', 'both'],
    ['r', 'both'],
    ['both', 'write'],
  ];
  const output = await expectSameUnwatched(ktr([...readers, { name: 'both', ...step }, writing([name])], { hops }));
  expect(output).toContain('a2');
});

test('a bad value fails the run though no step needs it', async () => {
  const folder = scratch({ 'in.txt': 'id;a;b;n\n1;x;y;many\n' });
  const { log } = await run(ktr([csvInput(columns), writing(['a'])]), { folder, watch: false });
  expect(log).toContain('"many" is not a valid Integer');
});

test('a sort leaves a row that cannot be written to fail at the writer, in its turn', async () => {
  const source = ktr([csvInput(columns, { lazy_conversion: true }), { name: 'sort', ...sortedBy('a') }, textOutput()]);
  const { ok, log } = await run(source, { folder: scratch({ 'in.txt': `${input}\n1;a9;b;many` }), watch: false });
  expect(ok).toBe(false);
  expect(log).toMatch(/write\.0 - ERROR.*"many" is not a valid Integer/);
});

test.each(['192', '0.02'])('many rows group by small and other keys alike, in %s MB', async (megabytes) => {
  const keys = Array.from({ length: 20_000 }, (_, i) => (i === 9000 ? -1 : i === 15_000 ? '' : (i * 7919) % 1500));
  const content = ['id;a;b;n', ...keys.map((key, i) => `${key};;;${i}`)].join('\n');
  const fields = { field: [{ aggregate: 'n', subject: 'n', type: 'SUM' }] };
  const group = { name: 'group', type: 'MemoryGroupBy', group: named('id'), fields };
  const { rows } = await run(ktr([csvInput(columns), group]), {
    folder: scratch({ 'in.txt': content }),
    properties: { SAMOVAR_MEMORY_MB: megabytes, SAMOVAR_CHUNK_BYTES: '9000' },
  });
  const sums = new Map();
  keys.forEach((key, i) => sums.set(String(key), (sums.get(String(key)) ?? 0) + i));
  expect(rows.group).toHaveLength(sums.size);
  expect(new Map(rows.group.map(([key, sum]) => [String(key ?? ''), Number(sum)]))).toEqual(sums);
});
