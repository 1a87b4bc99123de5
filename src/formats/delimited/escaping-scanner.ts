import { delimitedSplitter, hasEscape, type EscapedDelimiters, type LineSplitter } from './line-splitter.js';
import { RecordScanner } from './record-scanner.js';

const LF = 10;
const CR = 13;

export const withLfOnly = (text: string): string => text.replace(/\r\n?/g, '\n');

function lineEnd(bytes: Buffer, from: number): number {
  let at = from;
  while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++;
  return at;
}

/** A scanner that passes each record with an escape character to a `LineSplitter`. Its `cells` are then all empty. */
class EscapingScanner extends RecordScanner {
  readonly #splitter: LineSplitter;
  #texts: string[] | undefined;
  #nextEscape = -1;

  constructor(private readonly options: EscapedDelimiters) {
    super(options);
    this.#splitter = delimitedSplitter(options);
    this.escapeEnd = Buffer.from(options.escape).at(-1);
  }

  override load(bytes: Buffer, at = 0): void {
    super.load(bytes, at);
    this.#nextEscape = -1;
    this.#texts = undefined;
    this.scansByField = !bytes.includes(this.options.escape);
  }

  override next(): boolean {
    if (!super.next()) return false;
    if (this.#nextEscape < this.start) {
      const found = this.bytes.indexOf(this.options.escape, this.start);
      this.#nextEscape = found < 0 ? this.bytes.length : found;
    }
    this.#texts = this.#nextEscape < this.at ? this.#split() : undefined;
    return true;
  }

  override text(index: number): string {
    return this.#texts ? this.#texts[index] : super.text(index);
  }

  #split(): string[] {
    const { bytes, start } = this;
    const splitter = this.#splitter;
    const firstEnd = lineEnd(bytes, start);
    let end = firstEnd;
    let texts = splitter.split(bytes.toString('utf8', start, end));
    while (splitter.isOpen && end < bytes.length) {
      // Only the next line is scanned. The enclosure in front of it stands for the one that is still open.
      const from = end;
      end = lineEnd(bytes, from + 1);
      splitter.split(this.options.enclosure + bytes.toString('utf8', from, end));
    }
    if (end > firstEnd) texts = splitter.split(withLfOnly(bytes.toString('utf8', start, end)));

    this.at = end;
    this.count = texts.length;
    this.isOpen = splitter.isOpen;
    this.cells.fill(0);
    return texts;
  }
}

export const scannerFor = (delimiters: EscapedDelimiters): RecordScanner =>
  hasEscape(delimiters) ? new EscapingScanner(delimiters) : new RecordScanner(delimiters);
