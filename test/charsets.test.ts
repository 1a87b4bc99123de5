import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { charsetNamed } from '../src/values/charset.js';
import { grid, ktr, scratch } from './support/files.js';
import { run } from './support/run.js';
import { textOutput } from './support/text.js';

const checksum = (bytes) => createHash('md5').update(bytes).digest('hex').slice(0, 8);
const characters = Array.from({ length: 0x30000 - 32 }, (_, i) => String.fromCodePoint(i + 32)).filter((each) =>
  each.isWellFormed(),
);

// From OpenJDK 17: the bytes of every character from the blank on that the charset has, and the text of those bytes.
test.each([
  ['Big5', '330699ec', '1a970981'],
  ['EUC-JP', 'abd16bb3', '64769968'],
  ['EUC-KR', '719ce0c6', '28d5a799'],
  ['GB18030', '05f4b4d9', '226e1fd5'],
  ['GB2312', '35dacded', '884059f6'],
  ['GBK', '5842794e', '98726bc9'],
  ['Cp037', '73baac67', '139dfb10'],
  ['IBM1047', 'bf820570', '45cd9e09'],
  ['IBM500', '928aa2c9', '139dfb10'],
  ['ISO-2022-JP', '231856be', '2492c6df'],
  ['SJIS', 'bba54024', '20d75dbe'],
  ['windows-1252', '78c5a609', '916bd5e0'],
  ['MS932', '888fb926', 'd5920b5c'],
  ['Cp930', '6e64f5ec', '562dc3d7'],
  ['MacRoman', '1e19e4e0', '8a35c72d'],
  ['MS950_HKSCS', 'ee72d62e', '597eb5e9'],
  ['MS936', 'efb18d68', '13fc27e2'],
  ['MS949', '8ead7dcb', '177f7d99'],
  ['MS950', '091e8cb5', 'e1385929'],
])('%s writes and reads what Java does', (name, written, read) => {
  const { encode, decode } = charsetNamed(name);
  const lacking = new Set();
  encode(characters.join(''), (character) => lacking.add(character));
  const bytes = encode(characters.filter((each) => !lacking.has(each)).join(''));
  expect([checksum(bytes), checksum(decode(bytes))]).toEqual([written, read]);
});

test('every name of a charset leads to its table', () => {
  const aliases: Record<string, string> = JSON.parse(readFileSync('data/charsets/aliases.json', 'utf8'));
  for (const [name, others] of Object.entries(aliases)) {
    for (const alias of others.split(' ')) expect(charsetNamed(alias).name).toBe(name);
    expect(charsetNamed(name).decode(charsetNamed(name).encode(' '))).toBe(' ');
  }
});

test('any bytes decode the same wherever the chunks end', () => {
  const names = ['UTF-8', 'UTF-16LE', 'UTF-16BE', 'UTF-32BE', 'GB18030', 'EUC-JP', 'SJIS', 'Cp930', 'ISO-2022-JP'];
  const byte = fc.oneof(
    fc.nat(255),
    fc.constantFrom(0, 0x0e, 0x0f, 0x1b, 0x24, 0x28, 0x30, 0x42, 0x81, 0x8f, 0xd8, 0xdc),
  );
  const property = fc.property(
    fc.constantFrom(...names),
    fc.array(fc.array(byte, { maxLength: 3 })),
    (name, chunks) => {
      const textOf = (parts) => {
        const decoder = charsetNamed(name).decoder();
        return parts.map((part) => decoder.write(Buffer.from(part))).join('') + (decoder.end() ?? '');
      };
      expect(textOf(chunks)).toBe(textOf([chunks.flat()]));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 5000 });
});

test('as in Kettle, a character that the encoding lacks is written as a question mark, but with a warning', async () => {
  const { folder, log } = await run(ktr([grid('in', ['a'], [['é中😀']]), textOutput({ encoding: 'Cp1252' })]));
  expect(readFileSync(path.join(folder, 'out.txt'), 'latin1')).toBe('a\né??\n');
  expect(log.match(/Warning.*/g)).toEqual([expect.stringContaining('out.txt lacks "中"')]);
});

test('a stateful encoding does not depend on the size of the chunks', async () => {
  const folder = scratch({ 'in.txt': '日本語の文章です。日本語の文章です。a\n' });
  const change = {
    name: 'change',
    type: 'ChangeFileEncoding',
    filenamefield: 'from',
    targetfilenamefield: 'to',
    targetencoding: 'Cp930',
  };
  const names = grid('in', ['from', 'to'], [[`${folder}/in.txt`, `${folder}/out.txt`]]);
  await run(ktr([names, change]), { folder, properties: { SAMOVAR_CHUNK_BYTES: '4' } });
  expect([...readFileSync(path.join(folder, 'out.txt'))].filter((byte) => byte === 0x0e)).toHaveLength(1);
});
