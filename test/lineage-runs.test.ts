// SAMOVAR_TEST_ALL_LINEAGE=Y checks every case, and not a sample.
import { existsSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { allCases, knownFailures } from './support/cases/catalog.js';
import { useDatabases } from './support/databases.js';
import { scratch } from './support/files.js';
import { checkLineage } from './support/lineage-check.js';

const isWhole = process.env.SAMOVAR_TEST_ALL_LINEAGE === 'Y';

const cases = allCases
  .filter(({ name, group, spec }) => group !== 'cli' && !spec.options && !knownFailures.includes(name))
  .filter(({ name }) => !name.startsWith('db/log-table-'))
  .filter(({ file, spec }) => file.endsWith('.ktr') || spec.database)
  .filter((each) => !existsSync(path.join(each.folder, 'mock.mjs')) && each.readExpected().exitCode === 0);
const sampleOf = (among, length) =>
  fc.sample(fc.subarray(among, { minLength: length, maxLength: length }), { seed: 19, numRuns: 1 })[0];
const sample = [
  ...sampleOf(
    cases.filter(({ spec }) => !spec.database),
    40,
  ),
  ...cases.filter(({ name }) =>
    /^db\/(db-lookup-order-by|update-changed-only|job-eval-table-content-rows).*pg$/.test(name),
  ),
];
const servers = { postgresql: useDatabases('postgresql'), mysql: useDatabases('mysql') };

/** Without the input's names, a new field is taken to get the name that its step asks for. In these cases that name is taken. */
const CLASHES = ['reports/select-retype-onto-taken-name', 'rows/stream-lookup-name-clash'];

const total = { cases: 0, runs: 0, independent: 0, changed: 0 };

beforeAll(() => vi.setSystemTime(Date.UTC(2024, 1, 29)));
afterAll(() => vi.useRealTimers());

test.each(isWhole ? cases : sample)(
  'in $name, an input column changes nothing that is called independent',
  async (testCase) => {
    const database = await servers[testCase.spec.database]?.();
    const found = await checkLineage(testCase, scratch(), { database });
    for (const key of ['runs', 'independent', 'changed']) total[key] += found[key];
    total.cases += found.runs ? 1 : 0;
    const wrong = found.wrong.filter((text) => !(CLASHES.includes(testCase.name) && text.endsWith('without names')));
    expect([...new Set(wrong)].slice(0, 6)).toEqual([]);
  },
  120_000,
);

test('those runs changed fields, and lineage called others independent', () => {
  if (isWhole) console.log(total);
  expect(total.changed).toBeGreaterThan(100);
  expect(total.independent).toBeGreaterThan(100);
});

test.each(['value', 'influence'])('the check finds a graph that lacks its %s edges', async (lacking) => {
  const spoil = (graph) => ({ ...graph, edges: graph.edges.filter(({ kind }) => kind !== lacking) });
  let wrong = [];
  for (const testCase of cases.filter(({ name }) => /calc|filter/.test(name)))
    if (!wrong.length) ({ wrong } = await checkLineage(testCase, scratch(), { editGraph: spoil }));
  expect(wrong).not.toEqual([]);
});
