import { escapeRegExp } from '../../values/text.js';
import { checkColumns, type Delimiters } from './record-scanner.js';

export interface EscapedDelimiters extends Delimiters {
  /** '' if there is no escape character. */
  escape: string;
}

/** Splits a line of text into the texts of its cells. */
export interface LineSplitter {
  split(line: string): string[];
  /** Whether the last line that was split ended inside an enclosure. */
  isOpen: boolean;
}

/** Splits a line as `RecordScanner` does, and also supports an escape character. */
class DelimitedSplitter implements LineSplitter {
  isOpen = false;
  /** Matches an escape with the character that it protects, or a doubled enclosure. */
  readonly #enclosedMarks: RegExp;

  constructor(
    private readonly separator: string,
    private readonly enclosure: string,
    private readonly escape: string,
  ) {
    const escaping = escapeRegExp(escape);
    const enclosing = escapeRegExp(enclosure);
    this.#enclosedMarks = new RegExp(`${escaping}(${escaping}|${enclosing})|${enclosing}${enclosing}`, 'g');
  }

  split(line: string): string[] {
    const { separator, enclosure } = this;
    const cells: string[] = [];
    this.isOpen = false;
    for (let start = 0; start <= line.length;) {
      const opens = enclosure && line.startsWith(enclosure, start) && !line.startsWith(separator, start);
      const closing = opens ? this.#closing(line, start + enclosure.length) : -1;
      const end = this.#cellEnd(line, closing < 0 ? start : closing + enclosure.length);
      cells.push(closing < 0 ? this.#unescaped(line.slice(start, end)) : this.#enclosed(line, start, closing, end));
      checkColumns(cells.length);
      start = end + separator.length;
    }
    return cells;
  }

  #closing(line: string, from: number): number {
    const { enclosure } = this;
    for (
      let at = this.#find(line, enclosure, from);
      at >= 0;
      at = this.#find(line, enclosure, at + 2 * enclosure.length)
    )
      if (!line.startsWith(enclosure, at + enclosure.length)) return at;
    this.isOpen = true;
    return line.length;
  }

  #cellEnd(line: string, from: number): number {
    const at = this.#find(line, this.separator, from);
    return at < 0 ? line.length : at;
  }

  /** Finds the next separator or enclosure that is not escaped. */
  #find(line: string, mark: string, from: number): number {
    const { escape } = this;
    let at = line.indexOf(mark, from);
    for (; escape && at >= 0; at = line.indexOf(mark, at + 1)) {
      let count = 0;
      while (at - (count + 1) * escape.length >= from && line.endsWith(escape, at - count * escape.length)) count++;
      if (count % 2 === 0) break;
    }
    return at;
  }

  #enclosed(line: string, start: number, closing: number, end: number): string {
    const { enclosure } = this;
    const rest = line.slice(closing + enclosure.length, end);
    let last = closing;
    // Text after the closing enclosure stays in the cell, unless it is blank.
    if (!/^ *$/.test(rest)) last = line.endsWith(enclosure, end) ? end - enclosure.length : end;
    const text = line.slice(start + enclosure.length, last);
    if (!this.escape || !text.includes(this.escape)) return text.split(enclosure + enclosure).join(enclosure);
    return text.replace(this.#enclosedMarks, (_, escaped: string | undefined) => escaped ?? enclosure);
  }

  #unescaped(text: string): string {
    const { escape, separator } = this;
    if (!escape || !text.includes(escape)) return text;
    return text
      .split(escape + escape)
      .map((part) => part.split(escape + separator).join(separator))
      .join(escape);
  }
}

/** An enclosure that is its own escape character is simply a doubled enclosure. */
export const hasEscape = ({ escape, enclosure }: EscapedDelimiters): boolean => escape !== '' && escape !== enclosure;

export function delimitedSplitter(delimiters: EscapedDelimiters): LineSplitter {
  const { separator, enclosure, escape } = delimiters;
  return new DelimitedSplitter(separator, enclosure, hasEscape(delimiters) ? escape : '');
}
