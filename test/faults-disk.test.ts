import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { grid, kjb, ktr, scratch } from './support/files.js';
import { command, run } from './support/run.js';
import { historyOf } from './support/tasks.js';

/** No file can grow past 32 KB, which to a writer is a full disk. */
const shell = 'ulimit -f 64';
const lines = Array.from({ length: 4000 }, (_, i) => createHash('sha256').update(String(i)).digest('hex'));
const fields = { field: { name: 's', type: 'String', element: 's' } };
const read = { name: 'read', type: 'CsvInput', filename: 'in/big', separator: ',', header: false, fields };
const file = (more = {}) => ({ name: 'to/out', extention: 'x', ...more });
const text = { type: 'TextFileOutput', format: 'UNIX', file: file() };
const xml = { type: 'XMLOutput', xml_main_element: 'a', xml_repeat_element: 'b', fields };
const each = { fields: { field: { source_filefolder: 'in/big', destination_filefolder: 'to/out.x' } } };

const steps = {
  text,
  gzip: { ...text, compression: 'GZip' },
  'zipped text': { ...text, compression: 'Zip' },
  XML: { ...xml, file: file() },
  'zipped XML': { ...xml, file: file({ zipped: true }) },
  JSON: { type: 'JsonOutput', operation_type: 'writetofile', nrRowsInBloc: 0, jsonBloc: 'a', file: file(), fields },
  xlsx: { type: 'TypeExitExcelWriterStep', file: file({ extention: 'xlsx', sheetname: 'a' }) },
  xls: { type: 'ExcelOutput', file: file({ extention: 'xls', sheetname: 'a' }) },
  cube: { type: 'CubeOutput', file: { name: 'to/out.x' } },
  properties: { type: 'PropertyOutput', keyfield: 's', valuefield: 's', file: file() },
  sort: { type: 'SortRows', fields },
  'blocking step': { type: 'BlockingStep', pass_all_rows: true },
};
const entries = {
  copy: { type: 'COPY_FILES', ...each, destination_is_a_file: true, overwrite_files: true, remove_source_files: true },
  zip: { type: 'ZIP_FILE', sourcedirectory: 'in', zipfilename: 'to/out.x', afterzip: 1 },
  'written file': { type: 'WRITE_TO_FILE', filename: 'to/out.x', content: lines.join('') },
};

// One job goes through them all, and then looks at the folder while the process still lives.
test('on a full disk every writer fails by name, and changes no file', async () => {
  // A step that only holds rows spills no field that nothing uses.
  const user = { name: 'use', type: 'RowsToResult' };
  const transformations = Object.entries(steps).map(([name, step]) => [
    `${name}.ktr`,
    ktr([read, { ...step, name }, user]),
  ]);
  const all = [
    ...transformations.map(([filename]) => ({ name: filename, type: 'TRANS', filename })),
    ...Object.entries(entries).map(([name, entry]) => ({ ...entry, name })),
    { name: 'look', type: 'SHELL', insertScript: true, script: 'echo left: $(ls -A to in)' },
  ];
  const hops = all.map(({ name }, i) => [all[i - 1]?.name ?? 'Start', name, i ? 'failure' : 'always']);
  const cwd = scratch({
    ...Object.fromEntries(transformations),
    'all.kjb': kjb(all, { hops }),
    'in/big': lines.join('\n'),
    'to/out.x': 'previous',
  });
  const { stdout, stderr } = await command('kitchen', ['-file=all.kjb'], {
    cwd,
    shell,
    env: { SAMOVAR_MEMORY_MB: '0' },
  });
  for (const name of Object.keys({ ...steps, ...entries }))
    expect(stderr).toMatch(new RegExp(`- ${name}(\\.0)? - ERROR.*Could not write to .*(to/out|temporary file).*EFBIG`));
  expect(stdout).toContain('left: in: big to: out.x\n');
  expect(readFileSync(`${cwd}/to/out.x`, 'utf8')).toBe('previous');
});

test('an append that fills the disk ends with a whole row', async () => {
  const append = { ...text, name: 'write', file: file({ append: true }) };
  const cwd = scratch({ 'a.ktr': ktr([read, append]), 'in/big': lines.join('\n'), 'to/out.x': 'previous\n' });
  expect((await command('pan', ['-file=a.ktr'], { cwd, shell })).code).toBe(1);
  expect(readFileSync(`${cwd}/to/out.x`, 'utf8')).toMatch(/^previous\n(\w{64}\n)*$/);
});

test('a report that does not fit leaves the previous one', async () => {
  const cwd = scratch({ 'a.ktr': ktr([grid('in', ['s'], [])]), 'run.html': 'previous' });
  const { code, stderr } = await command('samovar', ['run', 'a.ktr', '--report', 'run.html'], {
    cwd,
    shell: 'ulimit -f 1',
  });
  expect([code, stderr]).toEqual([2, expect.stringContaining('Could not write to run.html')]);
  expect([readdirSync(cwd), readFileSync(`${cwd}/run.html`, 'utf8')]).toEqual([['a.ktr', 'run.html'], 'previous']);
});

test.each([
  ['/dev/full', 'ENOSPC'],
  ['/proc/out', 'E[A-Z]+'],
])('%s, which takes nothing, is named in place of its draft', async (name, code) => {
  const { ok, log } = await run(ktr([grid('in', ['s'], [['a']]), { ...text, name: 'write', file: { name } }]));
  expect([ok, log]).toEqual([false, expect.stringMatching(`write.0 - ERROR.*Could not write to ${name}: ${code}`)]);
  expect(log).not.toContain('.part');
});

test('a history with no room for a log still keeps the outcome', async () => {
  const say = { name: 'say', type: 'WRITE_TO_LOG', loglevel: 'Basic', logmessage: lines.join('').repeat(4) };
  const options = { cwd: scratch({ 'a.kjb': kjb([say]) }), shell: 'ulimit -f 1000' };
  const { code, stderr } = await command('samovar', ['run', 'a.kjb', '--history', 'h.db'], options);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/The history \S*h.db cannot be used/)]);
  expect(await historyOf(options.cwd, '--history', 'h.db')).toMatchObject([{ status: 'succeeded' }]);
});
