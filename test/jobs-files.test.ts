import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { ZipFile } from 'yazl';
import { removablePath } from '../src/entries/shared/files/operations.js';
import { FileSystem } from '../src/io/file-system/file-system.js';
import { contentOf, kjb, scratch } from './support/files.js';
import { run } from './support/run.js';

const has = (folder, name) => existsSync(path.join(folder, name));
const runEntry = (folder, type, settings) => run(kjb([{ name: 'entry', type, ...settings }]), { folder });
const transfer = (from, to) => ({
  fields: { field: { source_filefolder: `\${DIR}/${from}`, destination_filefolder: `\${DIR}/${to}` } },
});
const unzip = (folder, more = {}) =>
  runEntry(folder, 'UNZIP', {
    zipfilename: '${DIR}/a.zip',
    targetdirectory: '${DIR}/out',
    createfolder: true,
    ...more,
  });

function zipOf(files) {
  const zip = new ZipFile();
  for (const [name, content] of Object.entries(files)) zip.addBuffer(Buffer.from(content), name);
  zip.end();
  return buffer(zip.outputStream);
}

describe('deleting', () => {
  test.each(['', ' ', '/', '/tmp/..', 'file:///', '${UNSET}/../data', '%%UNSET%%/..'])(
    'the path "%s" is refused',
    (name) => {
      expect(() => removablePath(new FileSystem(), name)).toThrow(/left alone|is empty/);
    },
  );

  test.each(['DELETE_FILE', 'DELETE_FILES', 'DELETE_FOLDERS'])('%s fails on an unset variable', async (type) => {
    const name = '${DIR}/data/${UNSET}/..';
    const folder = scratch({ 'data/a': 'a' });
    const { ok, log } = await runEntry(folder, type, { filename: name, fields: { field: { name } } });
    expect([ok, has(folder, 'data/a'), log]).toEqual([false, true, expect.stringContaining('UNSET is not set')]);
  });

  test.each(['${DIR}/${UNSET}/a', ' '])(
    'as in Kettle, "%s" names nothing to delete, which is no fault',
    async (name) => {
      expect((await runEntry(scratch(), 'DELETE_FILES', { fields: { field: { name } } })).ok).toBe(true);
    },
  );

  test('does not follow a link out of the folder', async () => {
    const folder = scratch({ 'data/sub/a': 'a', 'other/b': 'b' });
    symlinkSync(path.join(folder, 'other'), path.join(folder, 'data/link'));
    await runEntry(folder, 'DELETE_FILES', { include_subfolders: true, fields: { field: { name: '${DIR}/data' } } });
    expect([has(folder, 'data/sub/a'), has(folder, 'other/b')]).toEqual([false, true]);
  });
});

describe('moving and copying', () => {
  test('a file whose name is taken is moved aside, and that is a success', async () => {
    const folder = scratch({ 'in/a': 'new', 'out/a': 'old' });
    const aside = { iffileexists: 'move_file', destinationFolder: '${DIR}/aside', create_move_to_folder: true };
    const { ok } = await runEntry(folder, 'MOVE_FILES', { ...transfer('in/a', 'out'), ...aside });
    expect([ok, contentOf(folder, 'out/a'), contentOf(folder, 'aside/a')]).toEqual([true, 'old', 'new']);
  });

  test('files are moved out of a linked folder too', async () => {
    const folder = scratch({ 'in/a': 'a', 'other/b': 'b', 'out/c': 'c' });
    symlinkSync(path.join(folder, 'other'), path.join(folder, 'in/link'));
    await runEntry(folder, 'MOVE_FILES', { ...transfer('in', 'out'), include_subfolders: true });
    expect([has(folder, 'other/b'), contentOf(folder, 'out/link/b')]).toEqual([false, 'b']);
  });

  test('unique names stay unique within one millisecond', async () => {
    const folder = scratch(Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`in/${i}/a.txt`, `${i}`])));
    const flat = { include_subfolders: true, DoNotKeepFolderStructure: true, create_destination_folder: true };
    await runEntry(folder, 'MOVE_FILES', { ...transfer('in', 'out'), ...flat, iffileexists: 'unique_name' });
    expect(readdirSync(path.join(folder, 'out'))).toHaveLength(30);
  });

  test('a file copied onto itself is not then removed', async () => {
    const folder = scratch({ 'in/a': 'a' });
    const { ok } = await runEntry(folder, 'COPY_FILES', {
      ...transfer('in', 'in'),
      overwrite_files: true,
      remove_source_files: true,
    });
    expect([ok, contentOf(folder, 'in/a')]).toEqual([false, 'a']);
  });
});

describe('archives', () => {
  test.each(['SKIP', 'FAIL', 'UNIQ'])('%s leaves an existing file alone', async (iffileexists) => {
    const folder = scratch({ 'a.zip': await zipOf({ 'a.txt': 'new' }), 'out/a.txt': 'old' });
    const { ok } = await unzip(folder, { iffileexists });
    expect([ok, contentOf(folder, 'out/a.txt')]).toEqual([iffileexists !== 'FAIL', 'old']);
    expect(readdirSync(path.join(folder, 'out'))).toHaveLength(iffileexists === 'UNIQ' ? 2 : 1);
  });

  test('an entry cannot climb out of the folder, and the archive is then kept', async () => {
    const bytes = (await zipOf({ 'zz/escaped': 'x' })).toString('latin1').replaceAll('zz/escaped', '../escaped');
    const folder = scratch({ 'a.zip': Buffer.from(bytes, 'latin1') });
    const { ok } = await unzip(folder, { afterunzip: 1 });
    expect([ok, has(folder, 'escaped'), has(folder, 'a.zip')]).toEqual([false, false, true]);
  });

  test('nor leave it through a link', async () => {
    const folder = scratch({ 'a.zip': await zipOf({ 'link/escaped': 'x' }), 'out/a': '', 'other/b': '' });
    symlinkSync(path.join(folder, 'other'), path.join(folder, 'out/link'));
    const { ok, log } = await unzip(folder);
    expect([ok, has(folder, 'other/escaped'), log]).toEqual([false, false, expect.stringContaining('outside')]);
  });

  test('one that expands out of all proportion is refused', async () => {
    const folder = scratch({ 'a.zip': await zipOf({ zeros: Buffer.alloc(65 << 20) }) });
    const { ok, log } = await unzip(folder);
    expect([ok, readdirSync(path.join(folder, 'out')), log]).toEqual([false, [], expect.stringContaining('expands')]);
  });

  test('an append that fails leaves the archive and the sources', async () => {
    const before = await zipOf({ 'a.txt': 'old' });
    const folder = scratch({ 'a.zip': before, 'in/a.txt': 'new' });
    const zip = { zipfilename: '${DIR}/a.zip', sourcedirectory: '${DIR}/in', ifzipfileexists: 1, afterzip: 1 };
    expect((await runEntry(folder, 'ZIP_FILE', zip)).ok).toBe(false);
    expect([readFileSync(path.join(folder, 'a.zip')), has(folder, 'in/a.txt')]).toEqual([before, true]);
  });

  test('an archive in the folder that it packs does not hold itself', async () => {
    const folder = scratch({ 'in/a.txt': 'a'.repeat(3_000_000), 'in/empty': '' });
    writeFileSync(path.join(folder, 'in/a.zip'), 'stale');
    await runEntry(folder, 'ZIP_FILE', {
      zipfilename: '${DIR}/in/a.zip',
      sourcedirectory: '${DIR}/in',
      afterzip: 1,
      compressionrate: 0,
    });
    await unzip(folder, { zipfilename: '${DIR}/in/a.zip' });
    expect([readdirSync(path.join(folder, 'out')), contentOf(folder, 'out/a.txt').length]).toEqual([
      ['a.txt', 'empty'],
      3_000_000,
    ]);
  });
});

test('line ends are converted across the edges of the parts that a file is read in', async () => {
  const folder = scratch({ 'a.txt': 'x\r\n'.repeat(700_000) });
  await runEntry(folder, 'DOS_UNIX_CONVERTER', { fields: { field: { source_filefolder: '${DIR}/a.txt' } } });
  expect(contentOf(folder, 'a.txt') === 'x\n'.repeat(700_000)).toBe(true);
});

test.each(['COPY_FILES', 'MOVE_FILES'])('%s puts a file into a folder that is said to be a file', async (type) => {
  const folder = scratch({ a: 'a', 'out/b': 'b' });
  const { ok } = await runEntry(folder, type, { ...transfer('a', 'out'), destination_is_a_file: true });
  expect([ok, has(folder, 'out/a')]).toEqual([true, true]);
});

test('Delete file leaves a folder with files, and counts an error without taking the failure hop', async () => {
  const folder = scratch({ 'data/a': 'a' });
  const { ok, entries } = await runEntry(folder, 'DELETE_FILE', { filename: '${DIR}/data' });
  expect([ok, entries.at(-1), has(folder, 'data/a')]).toEqual([false, ['entry', true], true]);
});

describe('with a limit on errors', () => {
  const limit = { success_condition: 'success_if_errors_less', limit_folders: 1, nr_errors_less_than: 1, nr_limit: 1 };
  const line = (name) => ({ name, source_filefolder: name, destination_filefolder: '${DIR}/data' });

  test.each([
    ['DELETE_FOLDERS', '${DIR}/a'],
    ['MOVE_FILES', '${DIR}/absent'],
  ])('%s fails if it leaves lines undone', async (type, bad) => {
    const outcome = async (...names) =>
      (await runEntry(scratch({ a: 'a', 'data/b': 'b' }), type, { ...limit, fields: { field: names.map(line) } }))
        .entries[1][1];
    expect([await outcome(bad), await outcome(bad, '${DIR}/other')]).toEqual([true, false]);
  });

  test('Unzip fails if its archive is missing', async () => {
    expect((await unzip(scratch(), limit)).entries.at(-1)).toEqual(['entry', false]);
  });
});
