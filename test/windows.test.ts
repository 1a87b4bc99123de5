// What can be shown of Windows without it. windows-wine.test.ts runs samovar there.
import path from 'node:path';
import { build } from 'esbuild';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { batchArguments } from '../src/cli/launcher/batch-line.js';
import { javaCommandLine, scriptCommandLine } from '../src/io/process/windows-command.js';
import { contentOf, kjb, ktr, scratch } from './support/files.js';
import { command } from './support/run.js';
import { declaring, shell } from './support/tasks.js';

describe('the command line of Pan.bat and Kitchen.bat', () => {
  test.each([
    ['/file:"C:\\my etl\\a.ktr" /level:Basic', ['/file:C:\\my etl\\a.ktr', '/level:Basic']],
    ['"/param:A=b c" /param:"D=e" /param:F="g h"', ['/param:A=b c', '/param:D=e', '/param:F=g h']],
    ['-file=a.ktr -param:A=1,2;3', ['-file=a.ktr', '-param:A=1,2;3']],
    ['-file= "a b.ktr" -level = Basic -pass= -norep', ['-file', 'a b.ktr', '-level', 'Basic', '-pass=', '-norep']],
    ['"/param:DIR=C:\\in\\" "/param:OUT=C:\\out\\\\"', ['/param:DIR=C:\\in\\', '/param:OUT=C:\\out\\']],
    ['/param:JSON={\\"a\\":1} \\\\server\\share', ['/param:JSON={"a":1}', '\\\\server\\share']],
  ])('%s', (line, words) => {
    expect(batchArguments(line).words).toEqual(words);
  });

  test('only arguments that are no options are split at signs, and programs do not get the line', async () => {
    const fields = { field: [1, 2, 3, 4].map((n) => ({ name: `a${n}`, type: `command line argument ${n}` })) };
    const out = { name: 'out', type: 'TextFileOutput', separator: '|', format: 'UNIX', file: { name: '${OUT}' } };
    const cwd = scratch({
      'a.ktr': ktr([{ name: 'arguments', type: 'SystemInfo', fields }, out], { info: declaring('OUT') }),
      'a.kjb': kjb([shell('test -z "$SAMOVAR_BATCH_LINE"')]),
    });
    const typed = (name, line) => command(name, [], { cwd, env: { SAMOVAR_BATCH_LINE: line } });
    await typed('pan', '-file=a.ktr /param:OUT=a,b 1,2=3 "4;5"');
    expect(contentOf(cwd, 'a,b')).toBe('1|2|3|4;5\n');
    expect((await typed('kitchen', '/file:a.kjb')).code).toBe(0);
  });
});

describe('the command lines of programs', () => {
  test.each([
    [['cmd', '/c', '"copy', 'a', 'b"'], 'cmd', '/c "copy a b"'],
    [['cmd', '/c', 'dir "C:\\a b"'], 'cmd', '/c "dir "C:\\a b""'],
    [['C:/my tools/a.exe', '', 'C:\\a b\\', '"c d"'], 'C:\\my tools\\a.exe', '"" "C:\\a b\\\\" "c d"'],
    [['"C:\\my', 'tools\\a.exe"', 'x'], 'C:\\my tools\\a.exe', 'x'],
    [['C:/my tools/a.BAT', 'b c'], 'cmd.exe', '/d /s /c ""C:\\my tools\\a.BAT" "b c""'],
  ])("Java's exec of %j", (words, program, rest) => {
    expect(javaCommandLine(words)).toEqual({ program, rest });
  });

  test("the Shell entry's own arguments are quoted as in Kettle", () => {
    const { rest } = scriptCommandLine('C:\\a b.bat', ['c d', 'e=f', '"g" h', '', '%DAY%', '>log'], false);
    expect(rest).toBe('/d /s /c ""C:\\a b.bat" "c d" "e=f" "g" h "" %DAY% >log"');
  });

  test("a row's values are refused, or leave cmd nothing to act on", () => {
    const value = fc.string({ unit: fc.constantFrom(...'a "&|<>^%=\n'), maxLength: 6 });
    let accepted = 0;
    const isInert = (values) => {
      let line;
      try {
        line = scriptCommandLine('a.bat', values, true).rest.slice('/d /s /c "'.length, -1);
      } catch {
        return values.some((each) => /["\n]/.test(each));
      }
      accepted++;
      const hasOtherVariable = line.replaceAll('%SAMOVAR_PERCENT%', '').includes('%');
      return !hasOtherVariable && !/["&|<>^\n]/.test(line.replace(/"[^"\n]*"/g, ''));
    };
    fc.assert(fc.property(fc.array(value, { maxLength: 3 }), isInert), { seed: 1, numRuns: 2000 });
    expect(accepted).toBeGreaterThan(500);
  });
});

describe('names, with path.win32', () => {
  let names;
  beforeAll(async () => {
    const { outputFiles } = await build({
      entryPoints: [path.resolve(import.meta.dirname, '../src/io/file-system/names.ts')],
      bundle: true,
      write: false,
      format: 'esm',
      platform: 'node',
      define: { 'process.platform': '"win32"' },
      alias: { 'node:path': 'node:path/win32' },
    });
    names = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  });

  test.each([
    ['C:\\data\\a 100%.csv', 'file:///C:/data/a 100%25.csv', ['c:/data/a 100%.csv', 'file:C:\\data\\a%20100%25.csv']],
    ['D:\\a', 'file:///D:/a', ['/D:/a', 'file:/D:/a', 'file://D:/a']],
    [
      '\\\\nas\\etl\\in\\a',
      'file://///nas/etl/in/a',
      ['//nas/etl/in/a', 'file://nas/etl/in/a', 'file:////nas/etl/in/a'],
    ],
  ])('%s is %s', (file, url, others) => {
    expect(names.fileUrl(file)).toBe(url);
    for (const name of [file, url, ...others])
      expect(names.absolutePath(names.normalizeName(name)).toLowerCase()).toBe(file.toLowerCase());
  });

  test('names for archives and servers have forward slashes, and no drive or share', () => {
    expect(names.namesIn('C:\\in\\a')).toEqual(['in', 'a']);
    expect(names.namesIn('\\\\nas\\etl\\in\\a')).toEqual(['in', 'a']);
    expect(names.relativePath('C:\\IN', 'c:\\in\\b\\a')).toBe('b/a');
    expect(names.relativePath('sftp://host/in', 'sftp://host/IN/b%25/a')).toBe('../IN/b%/a');
    expect(names.joinPath('s3://bucket/in', 'b\\a')).toBe('s3://bucket/in/b/a');
  });

  test.each(['NUL', 'C:\\out\\nul', '\\\\.\\pipe\\rows'])('the device %s is refused', (name) => {
    expect(() => names.refuseWindowsPath(name)).toThrow('The device');
    expect(() => names.refuseWindowsPath('C:\\out\\null')).not.toThrow();
  });
});
