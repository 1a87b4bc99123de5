// Small steps and entries whose main work no recorded case shows.
import { statSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

const runEntry = (type, settings, files = {}) =>
  run(kjb([{ name: 'entry', type, ...settings }]), { folder: scratch(files) });

test('Block this step until steps finish holds its rows until a slow step has ended', async () => {
  const steps = [
    grid('early', ['n'], [['1'], ['2']]),
    { name: 'block', type: 'BlockUntilStepsFinish', steps: { step: { name: 'slow' } } },
    grid('late', ['n'], [['3']]),
    { name: 'slow', type: 'Delay', timeout: 200, scaletime: 'milliseconds' },
  ];
  const hops = [
    ['early', 'block'],
    ['late', 'slow'],
  ];
  const { rows, log } = await run(ktr(steps, { hops }));
  expect(rows.block).toEqual([['1'], ['2']]);
  expect(log.match(/(slow|block)(?=\.0 - Finished)/g)).toEqual(['slow', 'block']);
});

test('Create a folder also creates the folders above it', async () => {
  const { ok, folder } = await runEntry('CREATE_FOLDER', { foldername: '${DIR}/a/b' });
  expect([ok, statSync(path.join(folder, 'a/b')).isDirectory()]).toEqual([true, true]);
});

test.each([false, true])('Create a folder, when it exists and "Fail if folder exists" is %s', async (fails) => {
  const settings = { foldername: '${DIR}/a', fail_of_folder_exists: fails };
  expect((await runEntry('CREATE_FOLDER', settings, { 'a/file': '' })).ok).toBe(!fails);
});

test.each([
  ['the same bytes', { a: 'one', b: 'one' }, true],
  ['other bytes of the same length', { a: 'one', b: 'onE' }, false],
  ['a longer file with the same start', { a: 'one', b: 'one more' }, false],
  ['a missing file', { a: 'one' }, false],
])('File compare, on %s', async (_, files, areSame) => {
  const { ok } = await runEntry('FILE_COMPARE', { filename1: '${DIR}/a', filename2: '${DIR}/b' }, files);
  expect(ok).toBe(areSame);
});

test.each([
  ['a@example.test', true],
  ['a@', false],
])("Mail validator, under its older type's name, on %s", async (emailAddress, isValid) => {
  expect((await runEntry('JobCategory.Category.Mail_VALIDATOR', { emailAddress })).ok).toBe(isValid);
});
