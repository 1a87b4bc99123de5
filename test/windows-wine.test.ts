// Runs samovar on Node's build for Windows, under wine. `npm run test:windows` runs these.
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { contentOf, grid, kjb, ktr, scratch } from './support/files.js';
import { declaring, shell } from './support/tasks.js';
import { useWine } from './support/wine.js';

const output = (name, more = {}) => ({
  name: `to ${name}`,
  type: 'TextFileOutput',
  separator: '|',
  format: 'UNIX',
  create_parent_folder: true,
  file: { name, ...more },
});
const writing = (value, ...names) => ktr([grid('rows', ['a'], [[value]]), ...names.map((name) => output(name))]);
const script = (code) => ({
  name: 'script',
  type: 'ScriptValueMod',
  jsScripts: { jsScript: { jsScript_type: 0, jsScript_name: 'main', jsScript_script: code } },
  fields: { field: { name: 'b', rename: 'b', type: 'String' } },
});
/** A program that notes its arguments. */
const noting = {
  'note.cjs': 'require("fs").appendFileSync("D:/noted", JSON.stringify(process.argv.slice(2)) + "\\n")',
};
const notedIn = (folder) => contentOf(folder, 'noted').trim().split('\n').map(JSON.parse);
const CHINESE = { LANG: 'zh_CN.UTF-8' };
const succeeded = ({ code, log }) => expect(code, log).toBe(0);

describe.runIf(process.env.SAMOVAR_TEST_WINE)('under wine', { timeout: 300_000 }, () => {
  const cmd = useWine();

  test("Pan.bat takes Kettle's forms of options, splits arguments as Kettle's does, and passes on the exit code", async () => {
    const fields = { field: [1, 2, 3].map((n) => ({ name: `a${n}`, type: `command line argument ${n}` })) };
    const steps = [{ name: 'arguments', type: 'SystemInfo', fields }, output('${A} ${B} ${C} ${D}')];
    const folder = scratch({ 'my etl/a.ktr': ktr(steps, { info: declaring('A', 'B', 'C', 'D') }) });
    const parameters = '"/param:A=a b" /param:"B=c&d" /param:C=e,f -param:D="g=h!"';
    succeeded(await cmd(folder, `call Pan.bat /file:"D:\\my etl\\a.ktr" ${parameters} -level=Basic 1,2 "3;4"`));
    expect(contentOf(folder, 'a b c&d e,f g=h!')).toBe('1|2|3;4\n');
    // Wine's `call` turns every failure into 1.
    expect((await cmd(folder, 'Kitchen.bat /file:gone.kjb')).code).toBe(7);
    expect((await cmd(folder, 'Kitchen.bat')).code).toBe(9);
  });

  test('drives, shares and file: URLs lead to their files', async () => {
    const names = ['D:\\1', 'd:/new/2', 'file:///D:/3', '/D:/4', '\\\\server\\share\\5', 'file://server/share/6'];
    const beside = '${Internal.Entry.Current.Directory}/7';
    const folder = scratch({
      'etl/a.kjb': kjb([{ name: 'a', type: 'TRANS', filename: '${Internal.Entry.Current.Directory}\\a.ktr' }]),
      'etl/a.ktr': writing('x', ...names, beside, 'file://///server/share/8'),
    });
    succeeded(await cmd(folder, 'call Kitchen.bat /file:\\\\server\\share\\etl\\a.kjb'));
    for (const name of ['1', 'new/2', '3', '4', '5', '6', 'etl/7', '8']) expect(contentOf(folder, name)).toBe('x\n');
  });

  test('the Shell entry runs a file where it is, and a script in the code page', async () => {
    const inPlace = {
      name: 'file',
      type: 'SHELL',
      filename: 'D:\\my scripts\\run.bat',
      argument0: 'a b',
      argument1: 'c=d',
    };
    const folder = scratch({
      ...noting,
      'my scripts/run.bat': '@node D:\\note.cjs "%~dp0." %1 %2\r\n',
      'a.kjb': kjb([inPlace, shell('@echo off\ngoto end\n:end\necho 订单 %DAY%\nexit /b 3')], declaring('DAY')),
    });
    const { code, log } = await cmd(folder, 'call Kitchen.bat /file:a.kjb "/param:DAY=monday"', CHINESE);
    expect(log).toMatch(/\(stdout\) 订单 monday\n[^]*ended with status 3/);
    expect(code).toBe(1);
    expect(notedIn(folder)).toEqual([['D:\\my scripts\\.', 'a b', 'c=d']]);
  });

  test("a row's values reach the Shell entry's program as text", async () => {
    const values = ['D:\\note.cjs', 'a&echo>hit', 'b | c', '100%', 'last'];
    const rows = ktr([
      grid(
        'rows',
        values.map((_, i) => `f${i}`),
        [values],
      ),
      { name: 'out', type: 'RowsToResult' },
    ]);
    const entries = [
      { name: 'rows', type: 'TRANS', filename: 'a.ktr' },
      { name: 'note', type: 'SHELL', filename: 'N:\\node.exe', arg_from_previous: true },
    ];
    const folder = scratch({ ...noting, 'a.ktr': rows, 'a.kjb': kjb(entries) });
    succeeded(await cmd(folder, 'call Kitchen.bat /file:a.kjb'));
    expect(notedIn(folder)).toEqual([values.slice(1)]);
    expect(existsSync(path.join(folder, 'hit'))).toBe(false);
  });

  test('Execute a process runs commands of cmd, batch files and paths in quotes', async () => {
    const commands = ['cmd /c "echo one two"', '"D:\\my scripts\\run.bat" three', 'node D:/note.cjs "a b" c', 'gone'];
    const execute = {
      name: 'run',
      type: 'ExecProcess',
      processfield: 'a',
      resultfieldname: 'b',
      exitvaluefieldname: 'c',
    };
    const steps = [
      grid(
        'rows',
        ['a'],
        commands.map((each) => [each]),
      ),
      execute,
      output('out.txt'),
    ];
    const folder = scratch({ ...noting, 'my scripts/run.bat': '@echo %1\r\n@exit /b 4\r\n', 'a.ktr': ktr(steps) });
    succeeded(await cmd(folder, 'call Pan.bat /file:a.ktr'));
    expect(contentOf(folder).replace(/^.*?\|| +(?=[\d|])/gm, '')).toBe('one two|0\nthree|4\n|0\n|1\n');
    expect(notedIn(folder)).toEqual([['a b', 'c']]);
  });

  /** Runs a.ktr while out.txt is open. libuv's flag 0x10000000 lets no other program open it, as Excel does. */
  const holding = (flags, millis) => `
    const fs = require('fs');
    const held = fs.openSync('out.txt', ${flags});
    const pan = require('child_process').spawn('node', ['S:/dist/pan.js', '/file:a.ktr'], { stdio: ['ignore', 'pipe', 1] });
    pan.stdout.on('data', (text) => /Dispatching/.test(text) && setTimeout(() => fs.closeSync(held), ${millis}));
    pan.on('close', process.exit);`;

  test.each([
    ['is being read', 0, 60_000, 'new\n'],
    ['is locked for a moment', 0x10000000, 1000, 'new\n'],
    ['stays locked', 0x10000000, 60_000, 'old text\n'],
  ])('replacing a file that %s', async (_, flags, millis, expected) => {
    const folder = scratch({
      'a.ktr': writing('new', 'out.txt'),
      'out.txt': 'old text\n',
      'hold.cjs': holding(flags, millis),
    });
    const { code, log } = await cmd(folder, 'node hold.cjs');
    expect([contentOf(folder), code === 0], log).toEqual([expected, expected === 'new\n']);
    if (code) expect(log).toContain('Could not write to D:\\out.txt: Another program has it open.');
    expect(readdirSync(folder).filter((name) => name.endsWith('.part'))).toEqual([]);
  });

  test('the defaults are those of a JVM on that Windows, and scripts get its paths', async () => {
    const code = `var b = [getVariable('user.country', ''), getVariable('java.io.tmpdir', '').slice(-1),
      new java.io.File('D:/a', 'b').getParentFile().getParent(), encodeURIComponent(java.lang.System.lineSeparator())].join()`;
    const folder = scratch({ 'a.ktr': ktr([grid('rows', ['a'], [['订']]), script(code), output('out.txt')]) });
    succeeded(await cmd(folder, ['set LANG=', 'call Pan.bat /file:a.ktr'], CHINESE));
    expect(readFileSync(path.join(folder, 'out.txt'), 'latin1')).toBe('\xb6\xa9|CN,\\,D:\\,%0D%0A\n');
  });

  test('a task takes its lock, ends its script at the time-out, and is recorded', async () => {
    const folder = scratch({
      'a.kjb': kjb([shell('node -e "setTimeout(Date, 60000)"')]),
      'samovar.yaml': 'tasks: { wait: { file: a.kjb, lock: true, timeout: 15s } }',
    });
    const { log } = await cmd(folder, ['call samovar.bat run wait', 'call samovar.bat history']);
    expect(log).toMatch(/time-out of 15 s[^]*wait .*failed/);
    expect(log).not.toContain('SIGKILL');
  });

  test('the example passes check and its tests, with spilling and threads', async () => {
    const folder = scratch();
    cpSync(path.resolve(import.meta.dirname, '../examples/order-sync'), path.join(folder, 'etl'), { recursive: true });
    const env = { SAMOVAR_FORCE_THREADS: 'Y', SAMOVAR_MEMORY_MB: '0' };
    succeeded(await cmd(folder, 'call Kitchen.bat /file:etl\\demo.kjb /param:ORDERS=200', env));
    for (const command of ['check', 'test']) succeeded(await cmd(folder, `call samovar.bat ${command} etl`));
  });
});
