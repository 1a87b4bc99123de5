import type { Field } from '../../values/field.js';
import { parser, quickParser } from '../../values/parse.js';
import { platform } from '../../values/platform.js';
import { utf8Text } from '../../values/short-text.js';
import { viewed } from '../../values/source-text.js';
import type { Value } from '../../values/value.js';

const LF = 10;
const CR = 13;
/** Stands for the number of a record's fields while its end has not been found. */
const UNKNOWN = 1 << 29;

/** The kinds of byte that the scanner tells apart. */
const enum Kind {
  Other,
  Separator,
  LineEnd,
}

export const OPEN_ENCLOSURE = 'An enclosure that opens in this record is never closed.';

const MAX_COLUMNS = 1 << 20;

export function checkColumns(count: number): void {
  if (count > MAX_COLUMNS) throw new Error(`A record has over ${MAX_COLUMNS.toLocaleString('en')} columns.`);
}

export interface Delimiters {
  separator: string;
  /** '' if fields are never enclosed. */
  enclosure: string;
}

/** Reads a line such as `sep=;`, with which Excel names the separator above the header. */
export const separatorNamedBy = (line: string): string | undefined => /^"?sep=(.)"?$/i.exec(line)?.[1];

function matchesAt(bytes: Uint8Array, at: number, pattern: Uint8Array): boolean {
  if (at + pattern.length > bytes.length) return false;
  for (let i = 0; i < pattern.length; i++) if (bytes[at + i] !== pattern[i]) return false;
  return true;
}

const isPlainText = ({ type, trim }: Field): boolean => type === 'String' && trim === 'none';
export const emptyValue = ({ type }: Field): Value => (type === 'String' && !platform.emptyIsNull ? '' : null);

/** Splits UTF-8 text into records and fields. An enclosure opens only at a field's start, and is doubled inside one. */
export class RecordScanner {
  /** The number of fields in the record last scanned. */
  count = 0;
  /** Whether the bytes ended inside an enclosure of that record. */
  isOpen = false;
  /** Where that record starts. */
  start = 0;
  /** Where the next scan starts. */
  at = 0;
  bytes: Buffer = Buffer.alloc(0);
  chunk = viewed(this.bytes);
  /** The first byte of the enclosure, or -1. */
  readonly enclosureByte: number = -1;
  /** The separator, if it is one byte that no everyday number has. Otherwise it is -1. */
  readonly separatorByte: number = -1;
  /** Its first byte four times. */
  readonly separatorWord: number = 0;
  #hasSkippedAscii = true;
  /** Whether the fields of the loaded bytes may be scanned one by one, after `begin`. */
  scansByField = true;
  /** Three numbers for each field: its start, its end, and 0 if it is ASCII with no doubled enclosure. */
  cells = new Int32Array(3 * 64);
  /** For a scanner that knows an escape character, its last byte. */
  protected escapeEnd: number | undefined;
  #latin1: string | undefined;
  readonly #kinds = new Uint8Array(256);
  #lastWord = 0;
  /** `#skipTo` finds only ASCII. */
  readonly #skipsWords: boolean;
  readonly #separatorLength: number = 0;
  readonly #startsAlike: boolean;
  readonly #separator: Uint8Array;
  readonly #enclosure: Buffer;

  /** Until a record has `minColumns` fields, a line break is part of a field, even without an enclosure. */
  constructor(
    readonly delimiters: Delimiters,
    readonly minColumns = 1,
  ) {
    this.#separator = Buffer.from(delimiters.separator);
    this.#enclosure = Buffer.from(delimiters.enclosure);
    this.#separatorLength = this.#separator.length;
    this.enclosureByte = this.#enclosure.at(0) ?? -1;
    if (/^[\t -,/:-~]$/.test(delimiters.separator) && /^(?![\d-])[ -~]*$/.test(delimiters.enclosure))
      this.separatorByte = this.#separator[0];
    this.#startsAlike = this.#separator[0] === this.enclosureByte;
    this.#skipsWords = (this.#separator.at(0) ?? 0) < 0x80 && this.enclosureByte < 0x80;
    this.separatorWord = Math.imul(this.#separator.at(0) ?? 0, 0x01010101);
    if (this.#separator.length) this.#kinds[this.#separator[0]] = Kind.Separator;
    this.#kinds[LF] = this.#kinds[CR] = Kind.LineEnd;
  }

  load(bytes: Buffer, at = 0): void {
    this.bytes = bytes;
    this.at = at;
    this.#latin1 = undefined;
    this.chunk = viewed(bytes);
    this.#lastWord = bytes.length - 4;
  }

  /** Scans the next record, skipping empty lines. Returns false if there is none. */
  next(): boolean {
    if (!this.begin()) return false;
    this.scanFrom(0);
    return true;
  }

  /** Moves to the next record without scanning it, which a `RowReader` does. Returns false if there is none. */
  begin(): boolean {
    const { bytes } = this;
    let { at } = this;
    while (at < bytes.length && (bytes[at] === LF || bytes[at] === CR)) at++;
    if (at >= bytes.length) return false;
    this.start = this.at = at;
    this.isOpen = false;
    this.count = UNKNOWN;
    return true;
  }

  /** Scans the whole of the current record again. */
  rescan(): void {
    this.at = this.start;
    this.next();
  }

  scanFrom(first: number): void {
    for (let index = first; index < this.count; index++) this.scanField(index);
  }

  scanField(index: number): void {
    const { bytes, at: start } = this;
    const { length } = bytes;
    const slot = 3 * index;
    while (slot >= this.cells.length) this.#grow();
    const enclosed = start < length && bytes[start] === this.enclosureByte && this.#opensAt(start);
    let at = enclosed ? this.#scanEnclosed(start + this.#enclosure.length, slot) : start;
    let flags = 0;
    let kind: Kind;
    for (; ; at++) {
      if (this.#skipsWords) {
        at = this.#skipTo(this.separatorWord, at);
        if (!this.#hasSkippedAscii) flags = 0x80;
      }
      kind = at < length ? this.#kinds[bytes[at]] : Kind.LineEnd;
      if (kind === Kind.Separator && (this.#separatorLength === 1 || matchesAt(bytes, at, this.#separator))) break;
      if (kind === Kind.LineEnd && (index + 1 >= this.minColumns || at >= length)) break;
      flags |= bytes[at] & 0x80;
    }
    const { cells } = this;
    if (!enclosed) {
      cells[slot] = start;
      cells[slot + 1] = at;
      cells[slot + 2] = flags;
    } else if (at > cells[slot + 1] + this.#enclosure.length) this.#widen(slot, at, flags);
    if (kind === Kind.LineEnd) this.count = index + 1;
    this.at = kind === Kind.LineEnd ? at : at + this.#separatorLength;
  }

  /** Where the separator and the enclosure start alike, the separator wins, and the field is empty. */
  #opensAt(start: number): boolean {
    const { bytes } = this;
    return matchesAt(bytes, start, this.#enclosure) && !(this.#startsAlike && matchesAt(bytes, start, this.#separator));
  }

  /**
   * Skips bytes four at a time, up to the one that `stops` holds four times, a control character or nearly the end. It notes
   * in `#hasSkippedAscii` whether they were all ASCII.
   */
  #skipTo(stops: number, from: number): number {
    const { view } = this.chunk;
    let bits = 0;
    let at = from | 0;
    for (const last = this.#lastWord; at <= last; at = (at + 4) | 0) {
      const word = view.getInt32(at, true);
      const found = (((word ^ stops) - 0x01010101) | (word - 0x0e0e0e0e)) & ~word & 0x80808080;
      if (found !== 0) {
        const before = (found - 1) & ~found;
        bits |= word & before;
        at = (at + ((32 - Math.clz32(before)) >> 3)) | 0;
        break;
      }
      bits |= word;
    }
    this.#hasSkippedAscii = (bits & 0x80808080) === 0;
    return at;
  }

  text(index: number): string {
    const { cells } = this;
    return cells[3 * index + 2] === 0 ? this.ascii(cells[3 * index], cells[3 * index + 1]) : this.#decode(index);
  }

  /** The bytes of a field of the current record, within its enclosures. */
  bytesOf(index: number): Buffer {
    return this.bytes.subarray(this.cells[3 * index], this.cells[3 * index + 1]);
  }

  /** Slicing one string is far cheaper than decoding each field. */
  ascii(start: number, end: number): string {
    return (this.#latin1 ??= this.bytes.toString('latin1')).substring(start, end);
  }

  /** Compiles the reading of one field of the current record. A field that is missing or empty is null. */
  reader(index: number, field: Field, empty = emptyValue(field)): () => Value {
    const parse = parser(field);
    const quick = quickParser(field);
    const isPlain = isPlainText(field);
    return () => {
      if (index >= this.count) return null;
      const start = this.cells[3 * index];
      const end = this.cells[3 * index + 1];
      if (start === end) return empty;
      return isPlain ? this.text(index) : (quick?.(this.bytes, start, end) ?? parse(this.text(index)));
    };
  }

  #decode(index: number): string {
    const { cells } = this;
    const { enclosure } = this.delimiters;
    const text = utf8Text(this.bytes, cells[3 * index], cells[3 * index + 1]);
    return cells[3 * index + 2] & 1 ? text.replaceAll(enclosure + enclosure, () => enclosure) : text;
  }

  /** The length of the complete records at the start of some bytes. */
  wholeRecords(bytes: Buffer): number {
    const afterLf = bytes.lastIndexOf(LF) + 1;
    const lastLineEnd = afterLf + bytes.subarray(afterLf).lastIndexOf(CR) + 1;
    const breakEndsRecord = this.minColumns <= 1;
    if (breakEndsRecord && (!this.#enclosure.length || !bytes.includes(this.#enclosure))) return lastLineEnd;
    for (const from of breakEndsRecord ? [this.#lateStartOutside(bytes, lastLineEnd), 0] : [0]) {
      let end = from && (bytes[from] === LF || bytes[from] === CR) ? from + 1 : 0;
      for (this.load(bytes, from); this.next() && this.at < bytes.length;) end = this.at + 1;
      if (end) return end;
    }
    return 0;
  }

  /**
   * Finds a place near the end that is surely outside any enclosure: just after a single quote that starts no field.
   */
  #lateStartOutside(bytes: Buffer, before: number): number {
    if (this.#enclosure.length > 1 || this.#separator.includes(this.enclosureByte)) return 0;
    const [quote] = this.#enclosure;
    const ambiguousBefore = [quote, LF, CR, this.#separator.at(-1), this.escapeEnd];
    for (let at = bytes.lastIndexOf(quote, before - 2); at > 0; at = bytes.lastIndexOf(quote, at - 1)) {
      if (bytes[at + 1] !== quote && !ambiguousBefore.includes(bytes[at - 1])) return at + 1;
    }
    return 0;
  }

  /** Records the enclosed field whose text starts at `start`, and returns the place after its closing enclosure. */
  #scanEnclosed(start: number, slot: number): number {
    const { bytes, cells } = this;
    const enclosure = this.#enclosure;
    const { enclosureByte } = this;
    let flags = 0;
    let at = start;
    for (; at < bytes.length; at++) {
      if (this.#skipsWords) {
        at = this.#skipTo(Math.imul(enclosureByte, 0x01010101), at);
        if (!this.#hasSkippedAscii) flags |= 0x80;
        if (at === bytes.length) break;
      }
      const byte = bytes[at];
      flags |= byte & 0x80;
      if (byte !== enclosureByte || !matchesAt(bytes, at, enclosure)) continue;
      if (!matchesAt(bytes, at + enclosure.length, enclosure)) break;
      flags |= 1;
      at += 2 * enclosure.length - 1;
    }
    this.isOpen = at >= bytes.length;
    cells[slot] = start;
    cells[slot + 1] = at;
    cells[slot + 2] = flags;
    return Math.min(at + enclosure.length, bytes.length);
  }

  /**
   * Adds the text after a closing enclosure to the field, unless it is blank: `"a "b" c"` reads as `a "b" c`, as in
   * Kettle.
   */
  #widen(slot: number, end: number, flags: number): void {
    const { bytes, cells } = this;
    const { length } = this.#enclosure;
    if (bytes.subarray(cells[slot + 1] + length, end).every((byte) => byte === 32)) return;
    cells[slot + 1] = matchesAt(bytes, end - length, this.#enclosure) ? end - length : end;
    cells[slot + 2] |= flags;
  }

  #grow(): void {
    checkColumns(this.cells.length / 3 + 1);
    const grown = new Int32Array(2 * this.cells.length);
    grown.set(this.cells);
    this.cells = grown;
  }
}
