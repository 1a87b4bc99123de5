import { expect } from 'vitest';
import { ktr } from './files.js';
import { run } from './run.js';

export const named = (...names) => ({ field: names.map((name) => ({ name })) });
export const column = (...values) => values.map((value) => [value]);

/** Runs a step named `it` on some inputs, which all lead to it. */
export const feed = (inputs, step, properties = {}) =>
  run(ktr([...inputs, { name: 'it', ...step }], { hops: inputs.map(({ name }) => [name, 'it']) }), { properties });

export async function rowsOf(inputs, step, properties = {}) {
  const { ok, log, rows } = await feed(inputs, step, properties);
  expect(ok, log).toBe(true);
  return rows.it;
}
