import type { Charset } from '../../values/charset.js';
import type { Field } from '../../values/field.js';
import { replacesInvalidBytes } from '../../values/invalid-bytes.js';
import { parser, quickParser } from '../../values/parse.js';
import { rowMaker } from '../../values/unroll.js';
import type { Row, Value } from '../../values/value.js';

const BLANK = 32;

interface FixedField {
  field: Field;
  /** In bytes. */
  width: number;
}

/**
 * Compiles the reading of a record into a row. `validText` gets the marked text of a field that may have invalid bytes,
 * with the field's index. It throws, or returns the text to use.
 */
export function fixedRowReader(
  fields: readonly FixedField[],
  { decode, decodeMarked }: Charset,
  validText: (marked: string, index: number) => string,
): (record: Buffer) => Row {
  const isLikeAscii = decode(Buffer.from(' 0')) === ' 0';
  const replaces = replacesInvalidBytes();

  function textOf(bytes: Buffer, index: number): string {
    const text = decode(bytes);
    return replaces || !text.includes('\uFFFD') ? text : validText(decodeMarked(bytes), index);
  }

  /**
   * The text of the current record, if each byte is one character. Slicing it is much faster than decoding each field.
   */
  let whole: string | undefined;
  let offset = 0;
  const readers = fields.map(({ field, width }, i) => {
    const start = offset;
    const end = start + width;
    offset = end;
    const parse = field.lazy ? String : parser(field);
    const readsBytes = !field.lazy && isLikeAscii;
    const quick = readsBytes ? quickParser(field) : undefined;
    const sides = readsBytes && field.type !== 'Binary' ? field.trim : 'none';
    const trimsLeft = sides === 'both' || sides === 'left';
    const trimsRight = sides === 'both' || sides === 'right';

    return (record: Buffer): Value => {
      if (start >= record.length) return null;
      let from = start;
      let to = Math.min(end, record.length);
      // Most of such a file is padding, which is much faster to skip as bytes.
      if (trimsRight) while (to > from && record[to - 1] === BLANK) to--;
      if (trimsLeft) while (from < to && record[from] === BLANK) from++;
      return (
        (from < to ? quick?.(record, from, to) : undefined) ??
        parse(whole?.slice(from, to) ?? textOf(record.subarray(from, to), i))
      );
    };
  });

  const rowOf = rowMaker(readers);
  return (record) => {
    whole = decode(record);
    if (whole.length !== record.length || whole.includes('\uFFFD')) whole = undefined;
    return rowOf(record);
  };
}
