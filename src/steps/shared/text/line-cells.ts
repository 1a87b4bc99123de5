import { checkColumns } from '../../../formats/delimited/record-scanner.js';
import { replacesInvalidBytes } from '../../../values/invalid-bytes.js';
import { charsetNamed } from '../../../values/charset.js';
import { INVALID } from '../../../values/charsets/codec.js';
import { hasInvalid, markedBytes } from '../../../values/charsets/unicode.js';
import { escapeRegExp } from '../../../values/text.js';
import type { Edition, InputSettings } from './input-settings.js';

export interface LineSplitter {
  split(line: string): string[];
  /** Whether the line last split ended inside an enclosure. */
  isOpen: boolean;
}

/** Splits as `RecordScanner` does, and also knows an escape character. */
class DelimitedSplitter implements LineSplitter {
  isOpen = false;
  /** An escape with what it protects, or a doubled enclosure. */
  readonly #enclosedMarks: RegExp;

  constructor(
    private readonly separator: string,
    private readonly enclosure: string,
    private readonly escape: string,
  ) {
    const [escaping, enclosing] = [escape, enclosure].map(escapeRegExp);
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

  /** The next place of a mark that is not escaped. */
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
    const last = /^ *$/.test(rest) ? closing : line.endsWith(enclosure, end) ? end - enclosure.length : end;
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

function fixedSplitter({ fields, unit, encoding }: InputSettings, edition: Edition): LineSplitter {
  const bounds = fields.map(({ name, position, length }) => {
    if (position < 0 || length < 0) throw new Error(`The field "${name}" needs a position and a length.`);
    return [position, position + length];
  });
  const charset = unit === 'Characters' || !encoding || edition === 'old' ? undefined : charsetNamed(encoding);
  // Every encoding with characters of several bytes has this one.
  if (!charset || charset.encode('一').length === 1)
    return { isOpen: false, split: (line) => bounds.map(([start, end]) => line.slice(start, end)) };
  const { encode, decodeMarked, isUtf8 } = charset;
  const decode = replacesInvalidBytes() ? charset.decode : decodeMarked;
  return {
    isOpen: false,
    split(line) {
      // Outside UTF-8 it is not known how many bytes were invalid, and so where the later fields are.
      const invalidAt = isUtf8 || !hasInvalid(line) ? -1 : line.search(/\p{Cs}/u);
      const bytes = isUtf8 ? markedBytes(line) : encode(invalidAt < 0 ? line : line.slice(0, invalidAt));
      return bounds.map(([start, end]) =>
        invalidAt >= 0 && end > bytes.length ? INVALID : decode(bytes.subarray(start, end)),
      );
    },
  };
}

export function lineSplitter(settings: InputSettings, edition: Edition): LineSplitter {
  if (settings.fileType === 'Fixed') return fixedSplitter(settings, edition);
  const { separator, enclosure, escape } = settings;
  // An enclosure that escapes itself is a doubled one.
  return new DelimitedSplitter(separator, enclosure, escape === enclosure ? '' : escape);
}
