import { RecordScanner } from '../../../formats/delimited/record-scanner.js';
import type { InputSettings } from './input-settings.js';
import { lineSplitter, type LineSplitter } from './line-cells.js';

const [LF, CR] = [10, 13];

export const withLfOnly = (text: string): string => text.replace(/\r\n?/g, '\n');

function lineEnd(bytes: Buffer, from: number): number {
  let at = from;
  while (at < bytes.length && bytes[at] !== LF && bytes[at] !== CR) at++;
  return at;
}

/** Leaves each record that holds the escape character to a `LineSplitter`. Its `cells` then look empty. */
class EscapingScanner extends RecordScanner {
  readonly #splitter: LineSplitter;
  #texts: string[] | undefined;
  #nextEscape = -1;

  constructor(private readonly settings: InputSettings) {
    super(settings);
    this.#splitter = lineSplitter(settings, 'new');
    this.escapeEnd = Buffer.from(settings.escape).at(-1);
  }

  override load(bytes: Buffer, at = 0): void {
    super.load(bytes, at);
    this.#nextEscape = -1;
  }

  override next(): boolean {
    if (!super.next()) return false;
    if (this.#nextEscape < this.start) {
      const found = this.bytes.indexOf(this.settings.escape, this.start);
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
    // Each further line is scanned behind an enclosure that stands for the one left open.
    while (splitter.isOpen && end < bytes.length)
      splitter.split(this.settings.enclosure + bytes.toString('utf8', end, (end = lineEnd(bytes, end + 1))));
    if (end > firstEnd) texts = splitter.split(withLfOnly(bytes.toString('utf8', start, end)));
    [this.at, this.count, this.isOpen] = [end, texts.length, splitter.isOpen];
    this.cells.fill(0);
    return texts;
  }
}

/** An enclosure that escapes itself is a doubled one. */
export const textScanner = (settings: InputSettings): RecordScanner =>
  settings.escape && settings.escape !== settings.enclosure
    ? new EscapingScanner(settings)
    : new RecordScanner(settings);
