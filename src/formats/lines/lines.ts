import { MAX_RECORD_BYTES } from '../../io/streams/chunks.js';
import { FileError } from '../../values/errors.js';
import type { LineSplitter } from '../delimited/line-splitter.js';
import { OPEN_ENCLOSURE } from '../delimited/record-scanner.js';
import type { MarkedSource } from '../texts.js';

export interface Line {
  text: string;
  /** The number of the line in the file at which it starts, from 1. */
  number: number;
  /** The number that Kettle gives it in a line number file. A `LineSelector` sets it. */
  place?: number;
  /** The number of line breaks inside its enclosures. */
  breaks?: number;
}

const LF = 10;
const CR = 13;

/** A CR at the very end may be half of a CRLF. */
const wholeLines = (bytes: Buffer): number =>
  Math.max(bytes.lastIndexOf(LF), bytes.subarray(0, -1).lastIndexOf(CR)) + 1;

const linesEndingInLf = (bytes: Buffer): number => bytes.lastIndexOf(LF) + 1;

/**
 * Yields a file's lines, a chunk at a time. With `dropsCr`, a CR is removed and does not end a line, unless the file
 * has no LF at all.
 */
export async function* readLines(source: MarkedSource, dropsCr = false): AsyncGenerator<Line[]> {
  let count = 0;
  for await (const chunk of source.chunks(dropsCr ? linesEndingInLf : wholeLines)) {
    const text = source.textOf(chunk);
    const texts = (dropsCr && (count || text.includes('\n')) ? text.replaceAll('\r', '') : text).split(/\r\n?|\n/);
    if (texts.at(-1) === '') texts.pop();
    yield texts.map((each) => ({ text: each, number: ++count }));
  }
}

/** Joins the lines that an enclosure spans, with LF between them. */
export async function* joinEnclosedLines(
  batches: AsyncIterable<Line[]>,
  fileName: string,
  splitter: LineSplitter,
  enclosure: string,
): AsyncGenerator<Line[]> {
  let open: Line | undefined;
  for await (const lines of batches) {
    const whole: Line[] = [];
    for (const line of lines) {
      const record: Line = open
        ? { text: `${open.text}\n${line.text}`, number: open.number, breaks: line.number - open.number }
        : line;
      // Only the new line is scanned. The enclosure in front of it stands for the one that is still open.
      const hasEnclosure = line.text.includes(enclosure);
      if (hasEnclosure) splitter.split(open ? `${enclosure}\n${line.text}` : line.text);
      open = (hasEnclosure ? splitter.isOpen : open) ? record : undefined;
      if (!open) whole.push(record);
    }
    yield whole;
    if (open && open.text.length > MAX_RECORD_BYTES) break;
  }
  if (open) throw new FileError({ file: fileName, line: open.number }, OPEN_ENCLOSURE);
}
