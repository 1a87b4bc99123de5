// Tests of the cases as a whole, and of their runner. The files of test/cases run the cases.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { check } from '../src/index.js';
import { allCases, casesRoot, knownFailures, readCaseList } from './support/cases/catalog.js';
import { differences } from './support/cases/compare.js';

test('each case is run by a test file', () => {
  const testFiles = new Set(allCases.map(({ group, spec }) => `cases/${spec.database ?? group}.test.ts`));
  expect([...testFiles].filter((file) => !existsSync(path.join(import.meta.dirname, file)))).toEqual([]);
});

test('the lists of exceptions name only cases that exist', () => {
  const names = allCases.map(({ name }) => name);
  expect([...knownFailures, ...readCaseList('mariadb-only.txt')].filter((name) => !names.includes(name))).toEqual([]);
});

test('check finds no file unsupported or invalid, and no faulty setting, in a case that succeeds', async () => {
  // One check reads all cases, so it cannot be given the variables of each.
  const succeeding = allCases.filter((each) => !each.spec.variables && each.readExpected().exitCode === 0);
  const mainFiles = new Map(succeeding.map((each) => [path.join(each.folder, each.file), each]));
  const files = (await check(casesRoot)).files.filter((file) => mainFiles.has(path.resolve(file.path)));
  expect(files).toHaveLength(mainFiles.size);

  const refused = files.filter(({ status }) => status === 'unsupported' || status === 'invalid');
  expect.soft(refused.map((file) => `${file.path} ${file.findings[0].message}`)).toEqual([]);
  // A job may go on after a faulty entry.
  const hasFailed = (file, name) =>
    mainFiles
      .get(path.resolve(file.path))
      .readExpected()
      .entries?.some((entry) => entry.name === name && !entry.ok);
  const faults = files
    .flatMap((file) =>
      file.findings
        .filter(({ step }) => !hasFailed(file, step))
        .map(({ code, message }) => `${code} ${file.path} ${message}`),
    )
    .filter((line) => /^(bad-setting|misread-setting|missing-field)/.test(line));
  expect(faults).toEqual([]);
});

describe('the comparison', () => {
  const recording = () => ({
    exitCode: 0,
    steps: {
      Read: {
        fields: [{ name: 'n', type: 'Number' }],
        rows: [[1], [2]],
        errorFields: [{ name: 's', type: 'String' }],
        errorRows: [['bad']],
        counters: { written: 2 },
      },
    },
    entries: [{ name: 'Start', ok: true }],
    files: { 'a.txt': { text: 'a\n' }, 'b.bin': { base64: '/w==' } },
    removed: [],
    tables: { orders: ['1\ta'] },
  });

  test('finds no difference in an equal run', () => {
    expect([...differences(recording(), recording(), {})]).toEqual([]);
  });

  test.each([
    ['exit code', (run) => (run.exitCode = 1)],
    ['step "Read" row 1', (run) => run.steps.Read.rows.reverse()],
    ['step "Read" row 2', (run) => (run.steps.Read.rows[1][0] += 1e-13)],
    ['step "Read" row count', (run) => run.steps.Read.rows.push([3])],
    ['step "Read" row fields', (run) => (run.steps.Read.fields[0].type = 'Integer')],
    ['step "Read" error row 1', (run) => (run.steps.Read.errorRows[0][0] = 'other')],
    ['step "Read" counter written', (run) => (run.steps.Read.counters.written = 3)],
    ['job entry 1', (run) => (run.entries[0].ok = false)],
    ['files written', (run) => (run.files['c.txt'] = { text: '' })],
    ['files removed', (run) => run.removed.push('in.txt')],
    ['a.txt line 1', (run) => (run.files['a.txt'].text = 'a\r\n')],
    ['b.bin bytes', (run) => (run.files['b.bin'].base64 = '/g==')],
    ['tables', (run) => (run.tables.other = [])],
    ['table orders row count', (run) => run.tables.orders.push('2\tb')],
  ])('finds a change in: %s', (what, change) => {
    const run = recording();
    change(run);
    expect([...differences(recording(), run, {})]).toEqual([expect.stringContaining(`${what}: expected`)]);
  });
});
