import { unitAt, utf8Text } from '../../../values/short-text.js';
import { isWhitespace } from '../../../values/text.js';
import type { RecordScanner } from '../record-scanner.js';
import type { Naming, ValueCode } from './value-code.js';

/** The blanks outside ASCII all have three bytes. */
const hasWideBlankEnd = (bytes: Buffer, start: number, end: number): boolean =>
  isWhitespace(unitAt(bytes, start, end)) || isWhitespace(unitAt(bytes, end - 3, end));

/** Text without a blank at either end is neither trimmed nor taken for null. It is scanned four bytes at a time. */
export function textCode({ separatorWord, enclosureByte }: RecordScanner, isKept: boolean, name: Naming): ValueCode {
  const findEnd = `
    const stops = start > at ? ${Math.imul(enclosureByte, 0x01010101)} : ${separatorWord};
    let found = 0, word = 0, bits = 0;
    for (; found === 0 && end < last; end = (end + 4) | 0) {
      bits |= word;
      word = view.getInt32(end, true);
      found = (((word ^ stops) - 0x01010101) | (word - 0x0e0e0e0e)) & ~word & 0x80808080;
    }
    if (found === 0) break;
    const before = ((found - 1) | 0) & ~found;
    end = (end - (Math.clz32(before) >> 3) - 1) | 0;`;
  const refuseBlankEnds = `
    const isAscii = ((bits | (word & before)) & 0x80808080) === 0;
    if (end > start && (bytes[start] <= 32 || bytes[end - 1] <= 32)) break;
    if (!isAscii && ${name(hasWideBlankEnd)}(bytes, start, end)) break;`;
  return {
    scan: isKept ? findEnd + refuseBlankEnds : findEnd,
    value: `isAscii ? scanner.ascii(start, end) : ${name(utf8Text)}(bytes, start, end)`,
    isAsWritten: 'true',
  };
}
