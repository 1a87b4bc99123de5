import { charsetNamed } from '../../values/charset.js';
import { INVALID } from '../../values/charsets/codec.js';
import { hasInvalid, markedBytes } from '../../values/charsets/unicode.js';
import { replacesInvalidBytes } from '../../values/invalid-bytes.js';
import type { LineSplitter } from '../delimited/line-splitter.js';

interface FixedColumn {
  name: string;
  position: number;
  length: number;
}

/** Splits lines at fixed positions. They count bytes of `byteEncoding`, or characters if that is empty. */
export function fixedSplitter(columns: readonly FixedColumn[], byteEncoding: string): LineSplitter {
  const bounds = columns.map(({ name, position, length }) => {
    if (position < 0 || length < 0) throw new Error(`The field "${name}" needs a position and a length.`);
    return [position, position + length];
  });

  const charset = byteEncoding ? charsetNamed(byteEncoding) : undefined;
  // Every multi-byte encoding has this character. In any other encoding, bytes and characters count the same.
  if (!charset || charset.encode('一').length === 1)
    return { isOpen: false, split: (line) => bounds.map(([start, end]) => line.slice(start, end)) };

  const { encode, decodeMarked, isUtf8 } = charset;
  const decode = replacesInvalidBytes() ? charset.decode : decodeMarked;
  return {
    isOpen: false,
    split(line) {
      // In encodings other than UTF-8, the number of invalid bytes is unknown, and so are the later positions.
      const invalidAt = isUtf8 || !hasInvalid(line) ? -1 : line.search(/\p{Cs}/u);
      const bytes = isUtf8 ? markedBytes(line) : encode(invalidAt < 0 ? line : line.slice(0, invalidAt));
      return bounds.map(([start, end]) =>
        invalidAt >= 0 && end > bytes.length ? INVALID : decode(bytes.subarray(start, end)),
      );
    },
  };
}
