import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FileSystem } from '../src/io/file-system/file-system.js';
import { readWhole } from '../src/io/file-system/input-file.js';
import { baseNameOf, joinPath } from '../src/io/file-system/names.js';
import { splitUrl, unescaped } from '../src/io/file-system/remote-names.js';
import { maskSecrets } from '../src/project/secrets.js';
import { scratch } from './support/files.js';

// A file system that belongs to no run reaches no server.
const files = new FileSystem();

describe('the name of a remote file', () => {
  test.each([
    ['S3://bucket//a/./b/../c/', 's3://bucket/a/c'],
    ['s3:/bucket', 's3://bucket/'],
    ['s3:///bucket/a%20b%', 's3://bucket/a b%25'],
    ['s3://KEY:12/a+b@s3/bucket/a', 's3://KEY:12%2Fa+b@s3/bucket/a'],
    ['sftp://a@b.test:p@w@host.test:22\\in\\a@b', 'sftp://a%40b.test:p%40w@host.test:22/in/a@b'],
    ['sftp://host.test:22/a@b/../../c?', 'sftp://host.test:22/c?'],
    ['ftp://[::1]:21/a@b', 'ftp://[::1]:21/a@b'],
    ['https://host.test/a//b%2F?c=d@e', 'https://host.test/a//b%2F?c=d@e'],
  ])('%s has the path %s', (name, path) => {
    expect(files.resolve(name)).toBe(path);
  });

  test('keeps any file name, also when its path is taken as a name again', () => {
    const names = fc.stringMatching(/^[a%25 0@:?#é.+]{1,8}$/).filter((name) => !/^\.\.?$/.test(name));
    const property = fc.property(names, (name) => {
      const path = joinPath('sftp://ann:word@host.test/in', name);
      expect([files.resolve(path), baseNameOf(path)]).toEqual([path, name]);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test('keeps any password, and has it masked', () => {
    const property = fc.property(fc.stringMatching(/^x[x1!: "?/]{0,6}@?x$/), (password) => {
      const path = files.resolve(`sftp://ann:${password}@host.test/a`);
      expect([unescaped(splitUrl(path).login), maskSecrets(path)]).toEqual([
        `ann:${password}`,
        'sftp://ann:***@host.test/a',
      ]);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test('leads to no server outside a run', async () => {
    await expect(files.find('sftp://127.0.0.1:1/a')).rejects.toThrow('can be reached only by a run');
  });
});

describe('a tar file', () => {
  const long = `${'é'.repeat(40)}/${'n'.repeat(90)}`;

  function packed(...options) {
    const folder = scratch({ 'in/a': 'x'.repeat(513), 'in/empty': '', [`in/${long}`]: 'long' });
    fs.linkSync(`${folder}/in/a`, `${folder}/in/twin`);
    execFileSync('tar', [...options, '-cf', 'archive', '-C', 'in', 'a', '.'], { cwd: folder });
    return `${folder}/archive`;
  }

  test.each([
    ['tar:', '--format=gnu'],
    ['tar:', '--format=pax'],
    ['tar:', '--format=ustar'],
    ['tgz:', '-z'],
    ['tar:gz:', '-z'],
  ])('is listed and read as %s, when made with %s', async (scheme, option) => {
    const listed = await files.listFiles([{ name: `${scheme}${packed(option)}!/`, includesSubfolders: true }]);
    const contents = {};
    for (const { url } of listed.files) contents[url.split('!/').at(-1)] = `${await readWhole(await files.find(url))}`;
    expect(contents).toEqual({ a: 'x'.repeat(513), twin: 'x'.repeat(513), empty: '', [long]: 'long' });
  });

  test('is refused if it is cut short, or leads out of itself', async () => {
    const short = packed();
    fs.truncateSync(short, 700);
    await expect(files.find(`tar:${short}!/a`)).rejects.toThrow(`${short} is damaged`);
    const outward = packed('--absolute-names', '--transform=s,^a,../a,');
    await expect(files.find(`tar:${outward}!/a`)).rejects.toThrow('leads out of the archive');
  });
});
