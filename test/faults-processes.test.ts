import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { kjb, ktr, scratch } from './support/files.js';
import { start } from './support/run.js';
import { linesOf, shell, until } from './support/tasks.js';

const rows = (limit = 1e15) => ({
  name: 'rows',
  type: 'RowGenerator',
  limit,
  fields: { field: { name: 's', type: 'String', nullif: 'x'.repeat(99) } },
});
const output = (name = 'out', file = {}) => ({
  name: 'write',
  type: 'is_command' in file ? 'TextFileOutputLegacy' : 'TextFileOutput',
  format: 'UNIX',
  file: { name, ...file },
});
const script = (source) => ({
  name: 'script',
  type: 'ScriptValueMod',
  jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: 'main', jsScript_script: source } },
});
const wait = { name: 'wait', type: 'Delay', timeout: 600, scaletime: 'seconds' };

/** Runs the first of `files` in a folder that is also the temporary one. `left` gives what has appeared there. */
function launch(files, { env = {}, args = undefined, ...options } = {}) {
  const [cwd, [name]] = [scratch(files), Object.keys(files)];
  const [command, words] = args
    ? ['samovar', ['run', name, ...args]]
    : [/kjb/.test(name) ? 'kitchen' : 'pan', [`-file=${name}`]];
  const started = start(command, words, { cwd, env: { TMPDIR: cwd, ...env }, ...options });
  onTestFinished(() => void started.child.kill('SIGKILL'));
  return { ...started, cwd, left: () => readdirSync(cwd).filter((each) => !(each in files)) };
}

// An ended process may linger as a zombie until something reaps it.
const isAlive = (pid) =>
  readFile(`/proc/${pid}/stat`, 'utf8').then(
    (status) => !/\) Z /.test(status),
    () => false,
  );

test('a million rows go to an .xlsx file in a heap that could not hold them', async () => {
  const write = { name: 'write', type: 'TypeExitExcelWriterStep', file: { name: 'out', extention: 'xlsx' } };
  const env = { NODE_OPTIONS: '--max-old-space-size=48' };
  const { done, left } = launch({ 'a.ktr': ktr([rows(1e6), write]) }, { env });
  expect([await done, left()]).toMatchObject([{ code: 0, stdout: expect.stringContaining('O=1000000') }, ['out.xlsx']]);
}, 60_000);

describe('signals', () => {
  test('SIGTERM ends a run that spills, on several threads, and leaves no file', async () => {
    const sort = { name: 'sort', type: 'SortRows', fields: { field: { name: 's', ascending: true } } };
    const env = { SAMOVAR_MEMORY_MB: '1', SAMOVAR_FORCE_THREADS: 'Y' };
    const { child, done, left } = launch({ 'a.ktr': ktr([rows(), sort, output()]) }, { env });
    const hasSpilt = () => execFileSync('ls', ['-l', `/proc/${child.pid}/fd`], { stdio: 'pipe' }).includes('.spill');
    await expect.poll(hasSpilt, { timeout: 20_000 }).toBe(true);
    child.kill('SIGTERM');
    expect([(await done).code, left()]).toEqual([143, []]);
  });

  test('kill -9 leaves the previous file under the final name', async () => {
    const { child, done, left, cwd } = launch({ 'a.ktr': ktr([rows(1), wait, output()]), out: 'previous\n' });
    await until(() => left().length);
    child.kill('SIGKILL');
    await done;
    expect(linesOf(cwd, 'out')).toEqual(['previous']);
  });

  test('a hang-up does not end a run that has no terminal, as under nohup', async () => {
    const { child, done, left } = launch({ 'a.ktr': ktr([rows(1), wait, output()]) });
    await until(() => left().length);
    child.kill('SIGHUP');
    child.kill('SIGTERM');
    expect([(await done).code, left()]).toEqual([143, []]);
  });

  const stubborn = 'trap "" TERM; sleep 600 & echo $! >> pids; echo $$ >> pids; wait';
  test.each([
    ['SIGKILL', 'a Shell entry', { 'a.kjb': kjb([shell(stubborn)]) }],
    ['SIGKILL', "a script's program", { 'a.ktr': ktr([rows(1), script('execProcess("sh run")'), output()]) }],
    ['two signals', 'a command that takes no rows', { 'a.ktr': ktr([rows(), output('sh run', { is_command: true })]) }],
  ])('%s leaves nothing of %s', async (ending, _, files) => {
    const { child, cwd, left } = launch({ ...files, run: stubborn, pids: '' });
    await until(() => linesOf(cwd, 'pids').length === 2);
    for (const signal of ending === 'SIGKILL' ? [ending] : ['SIGTERM', 'SIGINT']) child.kill(signal);
    const living = () => Promise.all(linesOf(cwd, 'pids').map(isAlive));
    await expect.poll(async () => [await living(), left()], { timeout: 20_000 }).toEqual([[false, false], []]);
  });

  test.each([
    { name: 'match', type: 'RegexEval', script: '(x+)+y', matcher: 's', resultfieldname: 'r' },
    script('var r = /(x+)+y/.test(s)'),
  ])('a regular expression that never finishes in a $type is named, and lets SIGTERM in', async (match) => {
    const run = launch({ 'a.ktr': ktr([rows(1), match, output()]) });
    await until(() => run.output.stderr.includes('perhaps by the regular expression "(x+)+y"'));
    run.child.kill('SIGTERM');
    await run.done;
    expect(run.child.signalCode).toBe('SIGTERM');
    await until(() => !run.left().length);
  });
});

describe('an SQLite statement that never ends', () => {
  const counter = (test) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n ${test})`;
  const table = `CREATE TABLE t AS ${counter('WHERE i < 9999')} SELECT i FROM n`;

  test.each([
    ['ExecSQL', 'CREATE TABLE u AS SELECT count(*) FROM t a, t b, t c'],
    ['TableInput', `-- It stalls after some chunks.\n${counter('')} SELECT i FROM n WHERE i < 2500`],
  ])('in %s lets SIGTERM in, and leaves no draft', async (type, sql) => {
    const steps = [{ name: 'stall', type, connection: 'db', sql }, output()];
    const attributes = { attribute: { code: 'SQL_CONNECT', attribute: table } };
    const connection = { name: 'db', type: 'SQLITE', database: ':memory:', attributes };
    const { child, done, left } = launch({ 'a.ktr': ktr(steps, { connection }) });
    // It has stalled once it goes on leaving SIGTERM, bit 14, to the system.
    let deaf = 0;
    const listens = async () =>
      BigInt(`0x${/SigCgt:\s*(\w+)/.exec(await readFile(`/proc/${child.pid}/status`, 'utf8'))[1]}`) & (1n << 14n);
    await expect.poll(async () => (deaf = (await listens()) ? 0 : deaf + 1), { timeout: 20_000 }).toBeGreaterThan(6);
    child.kill('SIGTERM');
    await done;
    expect(child.signalCode).toBe('SIGTERM');
    await until(() => !left().length);
  });
});

describe('a reader', () => {
  test.each([
    ['pan', undefined],
    ['samovar run', []],
    ['a supervised run', ['--timeout', '1h']],
  ])('that closes the stdout of %s stops it, and leaves no file', async (_, args) => {
    const { child, done, left } = launch({ 'a.ktr': ktr([rows(1), wait, output()]) }, { args });
    child.stdout.destroy();
    expect(await done).toMatchObject({ code: 141, stderr: expect.stringContaining('standard output') });
    expect(left().filter((name) => name.includes('out'))).toEqual([]);
  });

  test("that has no room for a command's result fails the command", async () => {
    const cwd = scratch({ 'a.ktr': ktr([rows(1)]) });
    const { done } = start('samovar', ['graph', 'a.ktr'], { cwd, shell: 'exec >/dev/full' });
    expect(await done).toMatchObject({ code: 141, stderr: expect.stringContaining('ENOSPC') });
  });

  test.each([
    ['pan', undefined],
    ['a supervised run', ['--timeout', '1h']],
  ])('that is slow with the log of %s holds the rows back', async (_, args) => {
    const say = { name: 'say', type: 'WriteToLog', loglevel: 'log_level_basic' };
    const steps = [rows(60_000), say, output('out', { append: true })];
    const { child, done, cwd } = launch({ 'a.ktr': ktr(steps, { info: { size_rowset: 100 } }) }, { args });
    child.stdout.pause();
    for (let count = 0, before = -1; !count || count > before; await sleep(400))
      [before, count] = [count, linesOf(cwd, 'out').length];
    expect(linesOf(cwd, 'out').length).toBeLessThan(50_000);
    child.stdout.resume();
    expect([(await done).code, linesOf(cwd, 'out').length]).toEqual([0, 60_000]);
  });

  test('of a pipe gets every row, and fails the step by leaving early', async () => {
    const read = (command) =>
      launch({ 'a.ktr': ktr([rows(9999), output('pipe')]) }, { shell: `mkfifo pipe; { ${command} pipe & }` }).done;
    expect(await read('wc -l')).toMatchObject({ code: 0, stdout: expect.stringContaining('9999 pipe') });
    expect(await read('head -1')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/write\.0 - ERROR.*pipe.*EPIPE/),
    });
  });

  test('of a pipe waits for its writer without holding up other steps', async () => {
    const read = { name: 'read', type: 'CsvInput', filename: 'pipe', separator: ',', fields: rows().fields };
    const steps = [read, output(), rows(1), script('execProcess("sh feed")')];
    const hops = [
      ['read', 'write'],
      ['rows', 'script'],
    ];
    const { done, cwd } = launch({ 'a.ktr': ktr(steps, { hops }), feed: 'seq 9999 > pipe' }, { shell: 'mkfifo pipe' });
    expect([(await done).code, linesOf(cwd, 'out').length]).toEqual([0, 9999]);
  });

  test('of XML takes it from a pipe, with the encoding that it declares', async () => {
    const read = { name: 'read', type: 'XMLInputStream', filename: 'pipe', includeXmlDataValueField: true };
    const xml = Buffer.from('<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>', 'latin1');
    const { done, cwd } = launch(
      { 'a.ktr': ktr([read, output()]), xml },
      { shell: 'mkfifo pipe; { cat xml > pipe & }' },
    );
    expect([(await done).code, linesOf(cwd, 'out')]).toEqual([
      0,
      expect.arrayContaining([expect.stringMatching(/^é/)]),
    ]);
  });

  test('of a pipe gets all of a compressed file', async () => {
    const steps = [rows(9999), { ...output('pipe'), compression: 'GZip' }];
    const { done } = launch({ 'a.ktr': ktr(steps) }, { shell: 'mkfifo pipe.gz; { gunzip < pipe.gz | wc -l & }' });
    expect(await done).toMatchObject({ code: 0, stdout: expect.stringMatching(/^ *9999$/m) });
  });

  const json = {
    type: 'JsonOutput',
    operation_type: 'writetofile',
    nrRowsInBloc: 0,
    fields: { field: { name: 's', element: 's' } },
  };
  test.each([
    ['never comes', 'true', {}],
    ['takes nothing', 'exec 3<> pipe', {}],
    ['never comes for gzip', 'ln -s pipe pipe.gz', { compression: 'GZip' }],
    ['takes nothing of a zip', 'ln -s pipe pipe.zip; exec 3<> pipe', { compression: 'Zip' }],
    ['never comes for a cube', 'true', { type: 'CubeOutput' }],
    ['never comes for JSON', 'true', json],
    ['takes nothing of JSON', 'exec 3<> pipe', json],
    ['takes nothing of SQL', 'exec 3<> pipe', { type: 'SQLFileOutput', connection: 'db', table: 't' }],
  ])('of a pipe who %s does not keep SIGTERM out', async (_, reader, settings) => {
    const steps = [rows(), { ...output('pipe'), ...settings }];
    const connection = { name: 'db', type: 'POSTGRESQL' };
    const run = launch({ 'a.ktr': ktr(steps, { connection }) }, { shell: `mkfifo pipe; ${reader}` });
    await until(() => run.output.stdout.includes('Dispatching'));
    await sleep(200);
    run.child.kill('SIGTERM');
    expect(await run.done).toMatchObject({ code: 143, stderr: 'Stopping on SIGTERM.\n' });
  });
});

describe.each([
  ['exits', 'process.exit(9)', 'exit code 9'],
  ['throws', 'throw new Error("Out of order")', 'Out of order'],
])('a thread that %s', (_, death, cause) => {
  const read = {
    name: 'read',
    type: 'CsvInput',
    filename: 'in',
    separator: ',',
    fields: { field: { name: 's', type: 'String' } },
  };
  test.each([
    ['read', [read, output()]],
    ['script', [read, script('while (true);'), output()]],
  ])('fails the step %s', async (name, steps) => {
    const { done, left } = launch(
      {
        'a.ktr': ktr(steps),
        in: 'a\n'.repeat(100),
        'die.cjs': `const port = require('node:worker_threads').parentPort, on = port?.on;
          if (port) port.on = (name, take) => on.call(port, name, (m) => { if (m.chunk || m.task) ${death}; take(m); });`,
      },
      { env: { NODE_OPTIONS: '--require ./die.cjs', SAMOVAR_FORCE_THREADS: name === 'read' ? 'Y' : 'N' } },
    );
    const { code, stderr } = await done;
    expect([code, stderr, left()]).toEqual([
      1,
      expect.stringMatching(`${name}.0 - ERROR.*thread failed: ${cause}`),
      [],
    ]);
  });
});
