import { existsSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { contentOf, grid, kjb, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';

const output = (name) => ({ name: 'write', type: 'TextFileOutput', format: 'UNIX', separator: ';', file: { name } });
const variables = (...names) => ({
  name: 'get',
  type: 'GetVariable',
  fields: { field: names.map((name) => ({ name, variable: `\${${name}}`, length: 0 })) },
});
const greeting = (file) =>
  ktr([variables('A', 'B'), output(file)], {
    info: { parameters: { parameter: { name: 'A', default_value: 'default' } } },
  });

describe('pan and kitchen', () => {
  test('take parameters and -D settings, and log as Kettle does', async () => {
    const cwd = scratch({ 'a.ktr': greeting('out') });
    const { code, stdout } = await command('pan', ['/file:a.ktr', '-param:A=x=1', '-logfile=run.log'], {
      cwd,
      env: { PENTAHO_DI_JAVA_OPTIONS: '-Xmx2g "-DB=two words"' },
    });
    expect(code).toBe(0);
    expect(contentOf(cwd, 'out')).toBe('x=1;two words\n');
    expect(stdout).toMatch(
      /^\d{4}\/\d\d\/\d\d \d\d:\d\d:\d\d - write\.0 - Finished processing \(I=0, O=1, R=1, W=1, U=0, E=0\)$/m,
    );
    expect(contentOf(cwd, 'run.log')).toBe(stdout);
  });

  test.each([
    ['0', 0],
    ['12x', 1],
  ])('pan takes KETTLE_TRANS_PAN_JVM_EXIT_CODE=%s as %i', async (value, expected) => {
    const abort = { name: 'abort', type: 'Abort', row_threshold: 0, abort_option: 'ABORT_WITH_ERROR' };
    const { code } = await command('pan', ['-file=a.ktr'], {
      cwd: scratch({ 'a.ktr': ktr([grid('in', ['a'], [['x']]), abort]) }),
      env: { PENTAHO_DI_JAVA_OPTIONS: `-DKETTLE_TRANS_PAN_JVM_EXIT_CODE=${value}` },
    });
    expect(code).toBe(expected);
  });

  test.each([
    ['pan', [], 9],
    ['pan', ['-file=gone.ktr'], 1],
    ['pan', ['-file=a.ktr', '-param:A'], 8],
    ['pan', ['-file=unknown.ktr'], 3],
    ['pan', ['-file=a.ktr', '-listparam'], 7],
    ['pan', ['-rep=other', '-file=a.ktr'], 7],
    ['kitchen', ['-file=gone.kjb'], 7],
  ])('%s %j exits %d', async (name, args, expected) => {
    const cwd = scratch({ 'a.ktr': greeting('out'), 'unknown.ktr': ktr([{ name: 'x', type: 'Unheard' }]) });
    expect((await command(name, args, { cwd })).code).toBe(expected);
  });

  test('a switch in kettle.properties is on despite a trailing blank', async () => {
    const append = {
      ...output('out'),
      header: true,
      file: { name: 'out', append: true, do_not_open_new_file_init: true },
    };
    const cwd = scratch({
      'a.ktr': ktr([grid('in', ['heading'], [['row']]), append]),
      'kettle.properties': 'KETTLE_COMPATIBILITY_TEXT_FILE_OUTPUT_APPEND_NO_HEADER=Y \n',
    });
    await command('pan', ['-file=a.ktr'], { cwd });
    expect(contentOf(cwd, 'out')).toBe('row\n');
  });

  test('a job is refused before its first entry if a file that it runs needs something unsupported', async () => {
    const entries = ['a.ktr', 'later.ktr'].map((name) => ({
      name,
      type: 'TRANS',
      filename: `\${Internal.Entry.Current.Directory}/${name}`,
    }));
    const cwd = scratch({
      'main.kjb': kjb(entries),
      'a.ktr': greeting('out'),
      'later.ktr': ktr([{ name: 'x', type: 'Unheard' }]),
    });
    const { code, stderr } = await command('kitchen', ['-file=main.kjb'], { cwd });
    expect(code).toBe(1);
    expect(stderr).toMatch(/later\.ktr:\d+ \[x]: The step type "Unheard" is not supported/);
    expect(existsSync(path.join(cwd, 'out'))).toBe(false);
  });
});

describe('samovar run', () => {
  test('takes parameters, env files and path mappings, and reports as JSON', async () => {
    const cwd = scratch({
      'a.ktr': greeting('C:\\Data\\sub\\out'),
      'prod.env': '\uFEFFB="from file"\r\n',
      'local/sub/.keep': '',
    });
    const args = ['run', '-p', 'A=007', '--env-file', 'prod.env', '--map-path', 'c:\\data=./local', '--json', 'a.ktr'];
    const { code, stdout } = await command('samovar', args, { cwd });
    expect(code).toBe(0);
    expect(contentOf(cwd, 'local/sub/out')).toBe('007;from file\n');
    expect(JSON.parse(stdout)).toMatchObject({ ok: true, steps: [{ step: 'get' }, { step: 'write', output: 1 }] });
  });

  test('ends with a table and the bottleneck', async () => {
    const cwd = scratch({
      'a.ktr': ktr([
        grid('in', ['n'], [[1], [2]]),
        { name: 'wait', type: 'Delay', timeout: 100, scaletime: 'milliseconds' },
      ]),
    });
    const { stdout } = await command('samovar', ['run', 'a.ktr'], { cwd });
    expect(stdout).toMatch(/^in +2 /m);
    expect(stdout).toMatch(/^Bottleneck: wait,/m);
  });

  test.each([
    [['run', 'a.ktr'], 1, /Windows path.*--map-path/],
    [['run', 'a.ktr', '-p', 'TYPO=1'], 2, /declares no parameter "TYPO"/],
    [['run', 'gone.ktr'], 2, /no such file/],
  ])('%j exits %d with the cause', async (args, expected, message) => {
    const { code, stderr } = await command('samovar', args, { cwd: scratch({ 'a.ktr': greeting('C:\\out') }) });
    expect(code).toBe(expected);
    expect(stderr).toMatch(message);
  });
});

test('samovar encrypt prints what encr.sh does', async () => {
  expect((await command('samovar', ['encrypt', 'password'])).stdout).toBe(
    'Encrypted 2be98afc86aa7f2e4bb18bd63c99dbdde\n',
  );
});

test.each([
  ['Asia/Tokyo', 9],
  ['GMT+02:00', 2],
  ['GMT+05:30', 5],
  ['PST', 16],
])("a script's dates are in the zone %s, however it is run", async (zone, hour) => {
  const fields = { field: { name: 'hour', type: 'String' } };
  const script = "var hour = 'hour ' + new Date(0).getHours(); writeToLog('m', hour);";
  const cwd = scratch({
    'a.ktr': ktr([grid('in', ['n'], [[1]]), { name: 'js', type: 'ScriptValueMod', compatible: false, script, fields }]),
    'a.test.yaml': `file: a.ktr\nzone: ${zone}\nexpect: { rows: { js: [['1', hour ${hour}]] } }`,
  });
  const runs = await Promise.all([
    command('pan', ['-file=a.ktr'], { cwd, env: { OPT: `-Duser.timezone=${zone}` } }),
    command('samovar', ['run', 'a.ktr', '--var', `user.timezone=${zone}`], { cwd }),
  ]);
  for (const { stdout } of runs) expect(stdout).toContain(`hour ${hour}\n`);
  expect((await command('samovar', ['test'], { cwd })).stdout).toContain('1 passed');
});

test('a script is refused in a zone that its dates would not follow', async () => {
  const script = { name: 'js', type: 'ScriptValueMod', compatible: false, script: 'new Date(0).getHours();' };
  const cwd = scratch({ 'a.ktr': ktr([grid('in', ['n'], [[1]]), script]) });
  const { stdout, stderr } = await command('pan', ['-file=a.ktr'], { cwd, env: { OPT: '-Duser.timezone=GMT-03:30' } });
  expect(stdout + stderr).toMatch(/js.*JavaScript cannot run in the zone GMT-03:30/);
});
