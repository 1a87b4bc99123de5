import type { ByteWriter } from './byte-writer.js';
import { utf8Text } from './short-text.js';

/** Some bytes, with a view that reads several at once. */
export interface ViewedBytes {
  readonly bytes: Buffer;
  readonly view: DataView;
}

export const viewed = (bytes: Buffer): ViewedBytes => ({
  bytes,
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
});

/** A text is copied this many bytes at a time, so its source must go on for as many after its end. */
const COPIED_AT_A_TIME = 8;

/** A copy of some bytes that can be the source of any text in them. */
export const copyOf = (bytes: Buffer): ViewedBytes => viewed(Buffer.concat([bytes], bytes.length + COPIED_AT_A_TIME));

/**
 * Stands in a row for a value that no step looks at, and that its writers would write just as its file has it. So it is
 * neither parsed nor formatted. It is valid UTF-8 that is not empty, and has no line break and no blank at either end.
 */
export class SourceText {
  declare readonly source: ViewedBytes;
  declare readonly start: number;
  declare readonly end: number;

  constructor(source: ViewedBytes, start: number, end: number) {
    this.source = source;
    this.start = start;
    this.end = end;
  }

  writeTo(out: ByteWriter): void {
    const { start, end } = this;
    out.reserve(end - start + COPIED_AT_A_TIME);
    const from = this.source.view;
    const { view, length } = out;
    for (let at = start, to = length; at < end; at += COPIED_AT_A_TIME, to += COPIED_AT_A_TIME) {
      view.setInt32(to, from.getInt32(at, true), true);
      view.setInt32(to + 4, from.getInt32(at + 4, true), true);
    }
    out.length = length + end - start;
  }

  holdsEither(first: number, second: number): boolean {
    const { bytes } = this.source;
    for (let at = this.start; at < this.end; at++) if (bytes[at] === first || bytes[at] === second) return true;
    return false;
  }

  toString(): string {
    return utf8Text(this.source.bytes, this.start, this.end);
  }
}

/** The one value of a row that stands for a whole row, as the line that its writer would make of it. */
export class WrittenLine extends SourceText {}
