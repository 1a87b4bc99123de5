import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';

/** Only Windows locks a file that is open, so this refuses to rename any file named `open.txt`, as Windows would. */
function folderWithOpenFile() {
  const refuseIfOpen = (file) => {
    if (path.basename(file) === 'open.txt') throw Object.assign(new Error('EBUSY: resource busy'), { code: 'EBUSY' });
  };
  const { renameSync } = fs;
  const { rename } = fs.promises;
  vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
    refuseIfOpen(from);
    renameSync(from, to);
  });
  vi.spyOn(fs.promises, 'rename').mockImplementation(async (from, to) => {
    refuseIfOpen(from);
    await rename(from, to);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  });
  return scratch({ 'in/closed.txt': 'a', 'in/closed.csv': 'b', 'in/deep/open.txt': 'c' });
}

test('Check if file is locked is true only for an open file', async () => {
  const folder = folderWithOpenFile();
  const names = ['in/closed.txt', 'in/deep/open.txt', 'in/missing.txt'].map((name) => [path.join(folder, name)]);
  const step = { name: 'check', type: 'FileLocked', filenamefield: 'file', resultfieldname: 'locked' };
  const { rows } = await run(ktr([grid('names', ['file'], [...names, [null]]), step]), { folder });
  expect(rows.check.map(([, isLocked]) => isLocked)).toEqual([false, true, false, false]);
});

test.each([
  ['a closed file', { name: '${DIR}/in/closed.txt' }, false, true],
  ['an open file', { name: '${DIR}/in/deep/open.txt' }, false, false],
  ['a folder whose own files are closed', { name: '${DIR}/in', filemask: '.*\\.txt' }, false, true],
  ['a folder with an open file in a subfolder', { name: '${DIR}/in', filemask: '.*\\.txt' }, true, false],
  ['a wildcard that leaves out the open file', { name: '${DIR}/in', filemask: '.*\\.csv' }, true, true],
])('Check files locked, on %s', async (_, field, include_subfolders, succeeds) => {
  const entry = { name: 'check', type: 'CHECK_FILES_LOCKED', include_subfolders, fields: { field } };
  const { ok, log } = await run(kjb([entry]), { folder: folderWithOpenFile() });
  expect([ok, log.includes('open.txt is locked')], log).toEqual([succeeds, !succeeds]);
});
