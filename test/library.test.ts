import path from 'node:path';
import { expect, test } from 'vitest';
import { defineStep, field, RefusedError, run, settings } from '../src/index.js';
import { ktr, scratch } from './support/files.js';

const fileOf = (source) => path.join(scratch({ 'a.ktr': source }), 'a.ktr');

const doubler = defineStep({
  type: 'Doubler',
  summary: 'Adds twice a field.',
  settings: { from: settings.fieldName('from') },
  layout: ({ input }) => input.add(field('twice', 'Integer')),
  stateless({ settings: { from }, input }) {
    const read = input.find(from).readerAs('Integer');
    return (row) => [...row, Number(read(row)) * 2];
  },
});
const steps = [
  { name: 'source', type: 'Unheard' },
  { name: 'double', type: 'Doubler', from: 'n' },
];
const fields = [
  { name: 'n', type: 'Integer' },
  { name: 'at', type: 'Date' },
];

test('rows go in, through a step of your own, and out', async () => {
  const seen = [];
  const inputs = { source: { fields, rows: [{ n: 1, at: new Date(5) }, { n: '21' }] } };
  const report = await run(fileOf(ktr(steps)), {
    plugins: [doubler],
    inputs,
    outputs: { double: (rows) => seen.push(...rows) },
  });
  expect(seen).toEqual([
    { n: 1, at: 5, twice: 2 },
    { n: 21, at: null, twice: 42 },
  ]);
  expect(report).toMatchObject({ ok: true, steps: [{ written: 2 }, { read: 2 }] });
});

test('the rows of a slow source do not wait for a full batch, and a signal stops the run', async () => {
  const controller = new AbortController();
  async function* rows() {
    yield { n: 1 };
    await new Promise((resolve) => controller.signal.addEventListener('abort', resolve));
    yield { n: 2 };
  }
  const options = { plugins: [doubler], inputs: { source: { fields, rows: rows() } }, signal: controller.signal };
  const report = await run(fileOf(ktr(steps)), { ...options, outputs: { double: () => controller.abort() } });
  expect(report).toMatchObject({ ok: false, stopped: true });
});

test('a file that needs what is lacking is refused', async () => {
  await expect(run(fileOf(ktr(steps)))).rejects.toThrow(RefusedError);
});
