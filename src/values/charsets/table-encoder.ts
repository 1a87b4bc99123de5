import { codeAt } from '../text.js';
import type { Codec } from './codec.js';
import { codePointsOf, eachCode, type CharsetTable } from './tables.js';

/** A plane, a length in bytes and a code of up to three, in one number that is never 0. */
const packed = (plane: number, length: number, code: number): number => (plane << 28) | (length << 24) | code;

/** The packed code of each code point: the first that stands for it, unless the table says otherwise. */
function codesOf(table: CharsetTable): Int32Array {
  const codes = new Int32Array(0x30000);
  for (const [plane, codePoints] of codePointsOf(table).entries())
    for (const [code, codePoint] of codePoints) {
      const candidate = packed(plane, 0, code);
      if (!codes[codePoint] || candidate < codes[codePoint]) codes[codePoint] = candidate;
    }
  for (const [plane, { written = [] }] of table.planes.entries())
    eachCode(written, (code, length, codePoint) => (codes[codePoint] = packed(plane, length, code)));
  for (const character of table.unwritten ?? '') codes[character.codePointAt(0) as number] = 0;
  return codes;
}

/** One of GB18030's codes of four bytes. */
function rangedCode(ranges: CharsetTable['ranges'], codePoint: number): number[] | undefined {
  const range = ranges?.find(([, first, count]) => codePoint >= first && codePoint < first + count);
  if (!range) return undefined;
  const index = range[0] + codePoint - range[1];
  return [0x81 + index / 12600, 0x30 + ((index / 1260) % 10), 0x81 + ((index / 10) % 126), 0x30 + (index % 10)];
}

export function tableEncoder(table: CharsetTable): Codec['encode'] {
  const codes = codesOf(table);
  const shifts = table.planes.map(({ shifts = [''] }) => Buffer.from(shifts[0], 'hex'));
  const [replacementPlane, replacementCode] = table.replacement ?? [0, '3f'];
  const replacement = packed(replacementPlane, replacementCode.length / 2, parseInt(replacementCode, 16));
  const keepsAscii = codes.subarray(0, 0x80).every((code, codePoint) => code === packed(0, 1, codePoint));
  const mostBytes = 4 + Math.max(...shifts.map(({ length }) => length));
  return (text, onLacking) => {
    if (keepsAscii && !/[^\0-\x7f]/.test(text)) return Buffer.from(text, 'latin1');
    const bytes = Buffer.allocUnsafe(mostBytes * (text.length + 1));
    let at = 0;
    let plane = 0;
    for (let i = 0, { length } = text; i < length; i++) {
      const unit = codeAt(text, i);
      if (unit < 0x80 && keepsAscii && plane === 0) {
        bytes[at++] = unit;
        continue;
      }
      const codePoint = text.codePointAt(i) as number;
      if (codePoint > 0xffff) i++;
      let code = codePoint < codes.length ? codes[codePoint] : 0;
      if (!code) {
        const ranged = rangedCode(table.ranges, codePoint);
        for (const byte of ranged ?? []) bytes[at++] = byte;
        if (ranged) continue;
        onLacking?.(String.fromCodePoint(codePoint));
        code = replacement;
      }
      if (code >> 28 !== plane) at += shifts[(plane = code >> 28)].copy(bytes, at);
      for (let later = ((code >> 24) & 3) - 1; later >= 0; later--) bytes[at++] = code >> (8 * later);
    }
    if (plane) at += shifts[0].copy(bytes, at);
    return Buffer.from(bytes.subarray(0, at));
  };
}
