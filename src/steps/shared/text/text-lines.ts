import { MAX_RECORD_BYTES } from '../../../io/pieces.js';
import { FileError } from '../../../values/errors.js';
import { platform } from '../../../values/platform.js';
import type { FileText } from '../file-text.js';
import { OPEN_ENCLOSURE } from './delimited-input.js';
import type { Edition, InputSettings } from './input-settings.js';
import { lineSplitter, type LineSplitter } from './line-cells.js';

export interface Line {
  text: string;
  /** Of the file's line on which it starts, from 1. */
  number: number;
  /** The number that Kettle gives it in a line number file. A `LineSelector` sets it. */
  place?: number;
  /** How many more lines an enclosure spans. */
  breaks?: number;
}

const LF = 10;
const CR = 13;

/** A CR at the very end may be half of a CRLF. */
const wholeLines = (bytes: Buffer): number =>
  Math.max(bytes.lastIndexOf(LF), bytes.subarray(0, -1).lastIndexOf(CR)) + 1;

const linesEndingInLf = (bytes: Buffer): number => bytes.lastIndexOf(LF) + 1;

/** A file's lines, a piece at a time. With `dropsCr`, a CR ends no line, unless the file has no LF at all. */
async function* physicalLines(source: FileText, dropsCr = false): AsyncGenerator<Line[]> {
  let count = 0;
  for await (const piece of source.chunks(dropsCr ? linesEndingInLf : wholeLines)) {
    const text = source.textOf(piece);
    const texts = (dropsCr && (count || text.includes('\n')) ? text.replaceAll('\r', '') : text).split(/\r\n?|\n/);
    if (texts.at(-1) === '') texts.pop();
    yield texts.map((each) => ({ text: each, number: ++count }));
  }
}

export const joinsEnclosedLines = ({ fileType }: InputSettings, edition: Edition): boolean =>
  fileType === 'CSV' &&
  edition === 'new' &&
  !platform.isOn('KETTLE_COMPATIBILITY_TEXT_FILE_INPUT_USE_LENIENT_ENCLOSURE_HANDLING');

/** A file's lines, with those that an enclosure spans joined by LF. */
export function textLines(source: FileText, settings: InputSettings, edition: Edition): AsyncGenerator<Line[]> {
  const { enclosure, lineEnd } = settings;
  const batches = physicalLines(source, edition === 'old' && lineEnd === 'mixed');
  if (!enclosure || !joinsEnclosedLines(settings, edition)) return batches;
  return joined(batches, source, lineSplitter(settings, edition), enclosure);
}

async function* joined(
  batches: AsyncIterable<Line[]>,
  source: FileText,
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
      // Only the new line is scanned, behind an enclosure that stands for the one left open.
      const hasEnclosure = line.text.includes(enclosure);
      if (hasEnclosure) splitter.split(open ? `${enclosure}\n${line.text}` : line.text);
      open = (hasEnclosure ? splitter.isOpen : open) ? record : undefined;
      if (!open) whole.push(record);
    }
    yield whole;
    if (open && open.text.length > MAX_RECORD_BYTES) break;
  }
  if (open) throw new FileError({ file: source.name, line: open.number }, OPEN_ENCLOSURE);
}
