import { readChunks, type InputFile } from '../../io/file-system/input-file.js';
import { encodingOf, requireText } from '../../io/text/text-file.js';
import { CTRL_Z, withLongStart } from '../../io/text/transcode.js';
import { charsetNamed } from '../../values/charset.js';
import { FileError, messageOf } from '../../values/errors.js';

const LF = 10;
const CR = 13;

const isLineEnd = (byte: number): boolean => byte === LF || byte === CR;

const EBCDIC_LINE_ENDS = [0x15, 0x25];

interface RecordOptions {
  /** The width of a record in bytes, without its line end. */
  width: number;
  hasLineEnds: boolean;
  encoding: string;
}

/** Cuts a file into records, a batch at a time. The last record may be short. */
export async function* fixedRecords(
  file: InputFile,
  { width, hasLineEnds, encoding }: RecordOptions,
): AsyncGenerator<Buffer[]> {
  const isEbcdic = charsetNamed(encoding).decode(Buffer.of(0xf0)) === '0';
  let rest: Buffer = Buffer.alloc(0);
  // Packed numbers may hold the bytes of EBCDIC's line ends, so those are skipped only directly after a record.
  let awaitsEbcdicEnd = false;

  const cut = (bytes: Buffer, minLength: number): Buffer[] => {
    const found: Buffer[] = [];
    let at = 0;
    for (;;) {
      if (awaitsEbcdicEnd && bytes[at] === CR) at++;
      if (awaitsEbcdicEnd && at < bytes.length) {
        if (EBCDIC_LINE_ENDS.includes(bytes[at])) at++;
        awaitsEbcdicEnd = false;
      }
      while (hasLineEnds && isLineEnd(bytes[at])) at++;
      if (at + minLength > bytes.length) break;
      awaitsEbcdicEnd = hasLineEnds && isEbcdic;
      found.push(bytes.subarray(at, at + width));
      at += width;
    }
    rest = bytes.subarray(at);
    return found;
  };

  for await (const chunk of withoutByteOrderMark(file, encoding)) yield cut(Buffer.concat([rest, chunk]), width);
  if (rest.some((byte) => byte !== CTRL_Z)) yield cut(rest, 1);
}

/** Widths count bytes of the declared encoding, so a byte order mark of another encoding is an error. */
async function* withoutByteOrderMark(file: InputFile, declared: string): AsyncGenerator<Buffer> {
  let isFirst = true;
  for await (const chunk of withLongStart(readChunks(file))) {
    const [encoding, markLength] = isFirst ? encodingOf(chunk, declared) : [declared, 0];
    try {
      if (isFirst) requireText(chunk);
      if (markLength && charsetNamed(encoding).name !== charsetNamed(declared).name)
        throw new Error(`The file is in ${encoding}. Set that encoding, and give the widths in its bytes.`);
    } catch (error) {
      throw new FileError({ file: file.path }, messageOf(error));
    }
    isFirst = false;
    yield chunk.subarray(markLength);
  }
}

/**
 * A record without the line end that a short last line has. Throws if a short line has pulled in a part of the next.
 */
export function withoutLineEnd(record: Buffer, width: number): Buffer {
  let line = record;
  while (isLineEnd(line[line.length - 1])) line = line.subarray(0, -1);
  if (line.includes(LF)) throw new Error(`The line is not ${width} bytes wide, as its fields are.`);
  return line;
}
