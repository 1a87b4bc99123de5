import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { contentOf, grid, ktr, scratch } from './support/files.js';
import { command, run, start } from './support/run.js';
import { csvInput, declared, textOutput } from './support/text.js';

const isRoot = process.getuid?.() === 0;
const writesNew = ktr([grid('in', ['a'], [['new']]), textOutput({ header: false })]);
const draftsIn = (folder) => fs.readdirSync(folder).filter((name) => name.endsWith('.part'));

describe('a file that is replaced', () => {
  test.runIf(isRoot)('keeps its owner, group and mode', async () => {
    const folder = scratch({ 'out.txt': 'old' });
    fs.chownSync(`${folder}/out.txt`, 1234, 4321);
    fs.chmodSync(`${folder}/out.txt`, 0o2750);
    await run(writesNew, { folder });
    const { uid, gid, mode } = fs.statSync(`${folder}/out.txt`);
    expect([uid, gid, mode & 0o7777, contentOf(folder)]).toEqual([1234, 4321, 0o2750, 'new\n']);
  });

  test.each(['', 'a longer text'])('keeps its hard links, and the text "%s" if the run fails', async (old) => {
    const folder = scratch({ 'out.txt': old, 'in.txt': 'a\n1\nx\n' });
    fs.linkSync(`${folder}/out.txt`, `${folder}/link`);
    await run(ktr([csvInput(['a:Integer']), textOutput()]), { folder, properties: { SAMOVAR_CHUNK_BYTES: '2' } });
    expect(contentOf(folder, 'link')).toBe(old);
    await run(writesNew, { folder });
    expect([contentOf(folder, 'link'), draftsIn(folder)]).toEqual(['new\n', []]);
  });

  test('is made where a symlink to nothing leads', async () => {
    const folder = scratch();
    fs.symlinkSync('real', `${folder}/out.txt`);
    await run(writesNew, { folder });
    expect(contentOf(folder, 'real')).toBe('new\n');
  });

  // Root may write anywhere, so the process gives that up once it has loaded all that it needs.
  test.each([0o555, 0o777])("is written into if it is another user's, in a folder of mode %d", (mode) => {
    const folder = scratch({ 'to/out.txt': 'old' });
    for (const [name, each] of [
      ['', 0o755],
      ['to/out.txt', 0o666],
      ['to', mode],
    ] as const)
      fs.chmodSync(path.join(folder, name), each);
    const before = fs.statSync(`${folder}/to/out.txt`);
    fs.writeFileSync(
      `${folder}/main.ktr`,
      writesNew
        .replace('${DIR}', '${TO}')
        .replace('<info>', '<info><parameters><parameter><name>TO</name></parameter></parameters>'),
    );
    const script = `
      const { run } = await import(${JSON.stringify(path.resolve('dist/index.js'))});
      await run('main.ktr', { parameters: { TO: '.' } });
      if (!process.getuid()) process.setuid(65534);
      await run('main.ktr', { parameters: { TO: 'to' } });`;
    spawnSync(process.execPath, ['--input-type=module', '-e', script], { cwd: folder, env: { KETTLE_HOME: folder } });
    fs.chmodSync(`${folder}/to`, 0o755);
    expect([contentOf(folder, 'to/out.txt'), fs.statSync(`${folder}/to/out.txt`).uid]).toEqual(['new\n', before.uid]);
  });
});

const fields = { field: { name: 'word', type: 'String', element: 'word' } };
const split = (more = {}) => ({ name: '${DIR}/to/part', extention: 'x', splitevery: 3, sheetname: 'a', ...more });
const byField = { fileNameInField: true, fileNameField: 'file' };

test.each(
  Object.entries({
    text: textOutput({ file: split() }),
    'zipped text': textOutput({ file: split(), compression: 'Zip' }),
    'text named by a field': textOutput(byField),
    XML: { type: 'XMLOutput', xml_main_element: 'a', xml_repeat_element: 'b', file: split(), fields },
    JSON: { type: 'JsonOutput', operation_type: 'writetofile', jsonBloc: 'a', nrRowsInBloc: 3, file: split(), fields },
    SQL: { type: 'SQLFileOutput', connection: 'db', table: 't', file: split() },
    xlsx: { type: 'TypeExitExcelWriterStep', file: split({ extention: 'xlsx' }) },
    xls: { type: 'ExcelOutput', file: split({ extention: 'xls' }) },
    properties: { type: 'PropertyOutput', keyfield: 'word', valuefield: 'word', ...byField },
  }),
)('a failed run leaves all the previous parts of %s', async (_, step) => {
  const folder = scratch({ 'to/other': '' });
  const steps = [csvInput(['n:Integer', 'word', 'file'], { header: false }), { ...step, name: 'write' }];
  async function partsAfter(word, last) {
    const lines = Array.from({ length: 40 }, (_, n) => `${n};${word};${folder}/to/${n % 4}\n`);
    fs.writeFileSync(`${folder}/in.txt`, lines.join('') + last);
    const source = ktr(steps, { connection: { name: 'db', type: 'POSTGRESQL' }, info: { size_rowset: 1 } });
    const { ok } = await run(source, { folder, properties: { SAMOVAR_CHUNK_BYTES: '50' } });
    return [ok, fs.readdirSync(`${folder}/to`).map((name) => [name, contentOf(folder, `to/${name}`)])] as const;
  }
  const [ok, old] = await partsAfter('old', '');
  expect([ok, old.length > 4]).toEqual([true, true]);
  expect(await partsAfter('new', 'bad;;\n')).toEqual([false, old]);
});

test('the parts of one copy of a step wait for the other copies', async () => {
  const folder = scratch({ 'out_0.txt': 'old' });
  const write = textOutput({ copies: 2, file: { name: '${DIR}/out', extention: 'txt', split: true } });
  const slow = { name: 'slow', type: 'Delay', copies: 2, timeout: 100, scaletime: 'milliseconds' };
  const typed = { name: 'typed', type: 'SelectValues', copies: 2, fields: { meta: { name: 'a', type: 'Integer' } } };
  const rows = (last) => grid('in', ['a'], [['1'], ['2'], ['3'], [last]]);
  // The first copy of the filter lets nothing through, so that its writer ends at once.
  const even = {
    name: 'even',
    type: 'FilterRows',
    copies: 2,
    compare: {
      condition: {
        leftvalue: 'a',
        function: 'REGEXP',
        value: { name: 'c', type: 'String', text: '[2x4]', isnull: false },
      },
    },
  };
  expect((await run(ktr([rows('x'), even, slow, typed, write]), { folder })).ok).toBe(false);
  expect(contentOf(folder, 'out_0.txt')).toBe('old');
  expect((await run(ktr([rows('4'), even, slow, typed, write]), { folder })).ok).toBe(true);
  expect([contentOf(folder, 'out_0.txt'), contentOf(folder, 'out_1.txt')]).toEqual(['', 'a\n2\n4\n']);
});

test.each([false, true])('hundreds of files need few descriptors (append: %s)', async (append) => {
  const lines = Array.from({ length: 600 }, (_, n) => `${n};to/${n % 200}`);
  const write = textOutput({ ...byField, header: false, file: { append }, fields: declared(['n']) });
  const source = ktr([csvInput(['n', 'file'], { header: false, filename: 'in.txt' }), write]);
  const cwd = scratch({ 'in.txt': lines.join('\n'), 'main.ktr': source });
  const env = { SAMOVAR_CHUNK_BYTES: '500' };
  expect((await command('pan', ['-file=main.ktr'], { cwd, env, shell: 'ulimit -n 100' })).code).toBe(0);
  expect([fs.readdirSync(`${cwd}/to`).length, contentOf(cwd, 'to/7')]).toEqual([200, '7\n207\n407\n']);
});

test('copies that append to a missing file write one header between them', async () => {
  const write = textOutput({ copies: 2, file: { append: true, do_not_open_new_file_init: true } });
  const folder = scratch();
  await run(ktr([grid('in', ['a'], [['1'], ['2']]), write]), { folder });
  expect(contentOf(folder).split('\n').sort()).toEqual(['', '1', '2', 'a']);
});

test('a run removes the drafts of killed processes, and no other', async () => {
  const waits = { name: 'wait', type: 'Delay', timeout: 60, scaletime: 'seconds' };
  const output = (name) => textOutput({ file: { name } });
  const cwd = scratch({
    'slow.ktr': ktr([grid('in', ['a'], [['1']]), waits, output('slow')]),
    'quick.ktr': ktr([grid('in', ['a'], [['1']]), output('quick')]),
    '.a.samovar-elsewhere-99999999-live.part': '',
    '.a.samovar-elsewhere-1-old.part': '',
    '.download.part': '',
  });
  for (const name of ['.a.samovar-elsewhere-1-old.part', '.download.part']) fs.utimesSync(`${cwd}/${name}`, 0, 0);
  const others = ['.a.samovar-elsewhere-99999999-live.part', '.download.part'];
  const slow = start('pan', ['-file=slow.ktr'], { cwd });
  try {
    await vi.waitFor(() => expect(draftsIn(cwd).join()).toContain('.slow.'), 20_000);
    await command('pan', ['-file=quick.ktr'], { cwd });
    expect(draftsIn(cwd)).toEqual([...others, expect.stringContaining('.slow.')]);
    const listing = { name: 'list', type: 'GetFileNames', file: { name: cwd, filemask: '.*part' } };
    expect((await run(ktr([listing]))).rows['list'].map((row) => row[1])).toEqual(['.download.part']);
  } finally {
    slow.child.kill('SIGKILL');
  }
  await slow.done;
  await command('pan', ['-file=quick.ktr'], { cwd });
  expect(draftsIn(cwd)).toEqual(others);
});
