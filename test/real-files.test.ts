import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { utf8Chunks } from '../src/io/text/transcode.js';
import { readProperties } from '../src/project/environment.js';
import { textAt } from '../src/document/xml.js';
import { parseXml } from '../src/io/text/xml-file.js';
import { readEnvFiles } from '../src/project/env-files.js';
import { readDocument } from '../src/project/yaml-file.js';
import { compare } from '../src/tools/compare/compare.js';
import { ktr, scratch } from './support/files.js';
import { fieldsOf } from './support/formats.js';
import { run } from './support/run.js';
import { csvInput, textInput } from './support/text.js';

const utf16 = (text) => Buffer.from(text, 'utf16le');
const latin1 = (text) => Buffer.from(text, 'latin1');
const fileOf = (content) => path.join(scratch({ 'in.txt': content }), 'in.txt');
const read = (step, content, properties = {}) =>
  run(ktr([{ name: 'read', ...step }]), { folder: scratch({ 'in.txt': content }), properties });

/** Ways to save a text that change nothing in it. */
const savings = [
  (text) => `\ufeff${text}`,
  (text) => utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  (text) => utf16(`\ufeff${text}`).swap16(),
  (text) => `\ufeff${text.replaceAll('\n', '\r').trimEnd()}`,
];
const lookalikes = [
  ['version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12\n', 'Git LFS pointer'],
  [gzipSync('a=1'), 'gzip'],
  ['PK\x03\x04\x14\0', '.xlsx'],
] as const;
const CONFLICT = 'a: 1\n<<<<<<< HEAD\nb: 2\n=======\nb: 3\n>>>>>>> other\n';

describe.each([
  ['properties', 'a=1\n  \nb=\\\n  Zoë\n', (file) => readProperties(file).b],
  ['env', 'a=1\n  \nb=Zoë\n', (file) => readEnvFiles([file]).b],
  ['YAML', 'a: 1\nb: Zoë\n', (file) => readDocument(file).get('b')],
])('a %s file of settings', (kind, text, valueIn) => {
  test('reads the same however it is saved', () => {
    for (const save of savings) expect(valueIn(fileOf(save(text)))).toBe('Zoë');
  });

  test('is refused by name if it is something else', () => {
    for (const [content, cause] of [...lookalikes, [CONFLICT, 'in.txt:2: The file has git conflict markers']])
      expect(() => valueIn(fileOf(content))).toThrow(cause);
    if (kind !== 'properties') expect(() => valueIn(fileOf(latin1(text)))).toThrow('not valid UTF-8');
  });
});

test('a Kettle file reads the same however it is saved, or says what it is', () => {
  const text = '<?xml version="1.0" encoding="UTF-8"?>\n<job>\n<name>Zoë</name>\n</job>\n';
  const nameIn = (content) => textAt(parseXml(Buffer.from(content), 'a.kjb'), 'name');
  for (const save of savings) expect(nameIn(save(text))).toBe('Zoë');
  const wrong = [
    [latin1(text), 'not valid UTF-8 at "<name>Zo\ufffd</name>"'],
    [utf16(text), 'UTF-16 without a byte order mark'],
    ['<!DOCTYPE html>\n<html><meta charset=utf-8></html>', 'web page'],
  ] as const;
  for (const [content, cause] of [...lookalikes, ...wrong]) expect(() => nameIn(content)).toThrow(cause);
});

const names = ['id', 'name'];
const file = { name: '${DIR}/in.txt' };
const xmlStep = { type: 'getXMLData', file, loopxpath: '/r/a', fields: fieldsOf(names, (xpath) => ({ xpath })) };
const XML = '<r>\n<a><id>1</id><name>Zoë</name></a>\n</r>\n';
const propertyInput = {
  type: 'PropertyInput',
  file,
  fields: fieldsOf(names, (name) => ({ column: name === 'id' ? 'key' : 'value' })),
};

describe.each([
  ['CSV input', csvInput(names), 'id;name\n1;Zoë\n', 'fails'],
  ['Text file input', textInput(names), 'id;name\n1;Zoë\n', 'fails'],
  [
    'JSON input',
    { type: 'JsonInput', file, fields: fieldsOf(names, (path) => ({ path })) },
    '{"id":1,\n"name":"Zoë"}',
    'fails',
  ],
  [
    'YAML input',
    { type: 'YamlInput', file, fields: fieldsOf(names, (path) => ({ path })) },
    'id: 1\nname: Zoë\n',
    'fails',
  ],
  ['Get data from XML', xmlStep, XML, 'fails'],
  ['Get data from XML, pruned', { ...xmlStep, prunePath: '/r/a' }, XML, 'fails'],
  ['Property input', propertyInput, '1=\\\n  Zoë\n', 'reads'],
])('%s', (_, step, text, onLatin1) => {
  test('reads the same however the file is saved', async () => {
    for (const save of savings) {
      const { rows, log } = await read(step, save(text), { SAMOVAR_CHUNK_BYTES: '5' });
      expect([rows['read'], log.includes('Warning')]).toEqual([[['1', 'Zoë']], false]);
    }
  });

  test('names a file that is not text', async () => {
    for (const [content, cause] of lookalikes)
      expect(await read(step, content)).toMatchObject({ ok: false, log: expect.stringContaining(cause) });
  });

  test(`${onLatin1} where the file is Latin-1`, async () => {
    const outcome = (await read(step, latin1(text))).ok ? 'reads' : 'fails';
    expect(outcome).toBe(onLatin1);
  });
});

test('bytes that are not UTF-8 are found wherever the chunks end', async () => {
  const pieces = fc.array(fc.constantFrom('61', 'c3a9', 'e282ac', 'f09f9880', 'e9', '80', 'f09f'), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(pieces, fc.integer({ min: 1, max: 5 }), async (parts, size) => {
      const bytes = Buffer.from(parts.join(''), 'hex');
      const chunks = [Buffer.alloc(30, 'a')];
      for (let at = 0; at < bytes.length; at += size) chunks.push(bytes.subarray(at, at + size));
      let faults = 0;
      await buffer(utf8Chunks(chunks, 'UTF-8', () => faults++));
      expect(faults > 0).toBe(bytes.toString().includes('\ufffd'));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test.each([
  ['CSV input', csvInput(names)],
  ['Text file input', textInput(names, { noempty: true })],
  ['Text file input, line by line', textInput(names, { limit: 9 })],
])('%s does not take a line above the header for the header', async (_, step) => {
  const { rows, counters } = await read(step, 'sep=;\r\nID;Name\r\n1;a\r\n');
  expect([rows['read'], counters['read'].input]).toEqual([[['1', 'a']], 2]);
  expect((await read(step, 'sep=;\nx;y\n1;a\n')).log).toContain('in.txt:1: The line "sep=;" is for Excel');
  expect((await read(step, 'Sales;\nid;name\n1;a\n')).log).toContain(
    'in.txt:1: The header "Sales;" seems to be a title',
  );
  expect((await read(step, 'id;name\nid;name\n')).rows['read']).toEqual([names]);
});

test('a byte order mark does not shift fixed widths', async () => {
  const step = {
    type: 'FixedInput',
    filename: file.name,
    line_feed: true,
    fields: fieldsOf(names, () => ({ width: 2 })),
  };
  expect((await read(step, '\ufeff01ab\r\n')).rows['read']).toEqual([['01', 'ab']]);
  expect((await read(step, utf16('\ufeff01ab\r\n'))).log).toContain('The file is in UTF-16LE.');
  expect((await read(step, latin1('01éa\n'))).log).toContain('not valid UTF-8');
});

test('the last of a repeated property wins, also past the memory budget', async () => {
  const text = `${Array.from({ length: 3000 }, (_, i) => `k${i}=\\\r\n ${i}\r\n`).join('')}k0=last`;
  const { rows } = await read(propertyInput, text, { SAMOVAR_MEMORY_MB: '0', SAMOVAR_CHUNK_BYTES: '101' });
  expect(rows['read'].toSorted(([a], [b]) => a.slice(1) - b.slice(1))).toEqual(
    Array.from({ length: 3000 }, (_, i) => [`k${i}`, i ? String(i) : 'last']),
  );
  expect((await read(propertyInput, CONFLICT)).log).toContain('git conflict markers');
});

test('compare reads a file however it is saved', async () => {
  const text = 'id;name\n1;Zoë\n';
  const against = (content, encoding = undefined) =>
    compare(fileOf(`\ufeff${text}`), fileOf(content), {
      keys: ['id'],
      ignored: [],
      limit: 1,
      encoding,
      signal: new AbortController().signal,
    });
  for (const save of [...savings, (each) => `sep=;\n${each}`]) expect((await against(save(text))).same).toBe(true);
  await expect(against(latin1(text))).rejects.toThrow('--encoding');
  expect((await against(latin1(text), 'windows-1252')).same).toBe(true);
});
