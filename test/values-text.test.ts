import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseTime, quickTime } from '../src/database/encoding/time-text.js';
import { ByteWriter } from '../src/values/byte-writer.js';
import { utf8Text } from '../src/values/short-text.js';
import { zoneNamed } from '../src/values/zone.js';

const anyText = fc.oneof(fc.string({ unit: 'binary', maxLength: 60 }), fc.string({ maxLength: 60, size: 'max' }));
const edgeBytes = [0, 0x41, 0x7f, 0x80, 0x9f, 0xa0, 0xbf, 0xc0, 0xc2, 0xdf, 0xe0, 0xed, 0xef, 0xf0, 0xf4, 0xff];

test('any bytes decode as Node decodes them', () => {
  const bytes = fc.oneof(anyText, fc.array(fc.constantFrom(...edgeBytes), { maxLength: 5 }));
  const property = fc.property(bytes, (given) => {
    const framed = Buffer.concat([Buffer.of(0xe4), Buffer.from(given), Buffer.of(0x80, 0x80)]);
    expect(utf8Text(framed, 1, framed.length - 2)).toBe(Buffer.from(given).toString());
  });
  fc.assert(property, { seed: 3, numRuns: 5000 });
});

test('any texts encode as Node encodes them, and leave room for a closing byte', () => {
  const property = fc.property(fc.array(anyText), (texts) => {
    const out = new ByteWriter(1);
    for (const text of texts) {
      out.text(text);
      out.close(59);
    }
    expect(out.take()).toEqual(Buffer.from(texts.map((text) => `${text};`).join('')));
  });
  fc.assert(property, { seed: 3, numRuns: 500 });
});

test("a server's time reads the same straight from bytes", () => {
  const times = fc.stringMatching(
    /^(19|20)[0-9]{2}-(0[1-9]|1[0-2])-[012][0-8]( [01][0-9]:[0-5]0:[0-5]7(\.[0-9]{1,9})?([+-]0[0-9](:30)?)?)?( BC)?$/,
  );
  const zone = zoneNamed('America/New_York');
  let quickOnes = 0;
  const property = fc.property(times, (text) => {
    const quick = quickTime(Buffer.from(`${text}9`), 0, text.length, zone);
    if (quick === undefined) return;
    quickOnes++;
    expect(quick).toBe(parseTime(text, zone));
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
  expect(quickOnes).toBeGreaterThan(500);
});
