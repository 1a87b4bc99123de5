// Generates the code that reads the everyday forms of a record's values. It has no test of a setting and no call for a
// column, which makes it twice as fast.
import { attempt } from '../../../values/errors.js';
import type { Field } from '../../../values/field.js';
import { SourceText } from '../../../values/source-text.js';
import { unrolled } from '../../../values/unroll.js';
import { isDateType, isNumericType, type Row, type Value } from '../../../values/value.js';
import type { RecordScanner } from '../record-scanner.js';
import { DateCodes } from './dates.js';
import { numberCode } from './numbers.js';
import { textCode } from './texts.js';
import { MARGIN, type Naming, type ValueCode } from './value-code.js';

/** V8 takes some milliseconds to optimise each case, so the columns of a wider record share theirs. */
const MOST_UNSHARED_COLUMNS = 16;

export interface EverydayColumn {
  /** What its texts are read as. Without it, none of them is an everyday one. */
  field: Field | undefined;
  /** Its place in a row, or -1 if its value is not kept. */
  place: number;
  /** The value of an empty text. With any but null and '', such a text is not an everyday one. */
  empty: Value | undefined;
  /** If only writers take the value, their format. A text that is in it already becomes a `SourceText`. */
  written?: Field;
}

/**
 * Reads the columns from an index on, from where the scanner stands, and gives the index of the first that it has not read.
 * The scanner then stands at that column, or knows that the record has ended. The row must hold nulls at first.
 */
export type EverydayReader = (scanner: RecordScanner, index: number, row: Row) => number;

/** Writes the cases of the reader's switch, and collects what they name. */
class ColumnCodes {
  readonly named: unknown[] = [];
  readonly #dates: DateCodes;

  /** With `isShared`, columns of the same form get the same code. Otherwise each case falls through to the next. */
  constructor(
    private readonly scanner: RecordScanner,
    private readonly isShared: boolean,
  ) {
    this.#dates = new DateCodes(scanner.delimiters.separator, this.name);
  }

  readonly name: Naming = (thing) => {
    if (!this.named.includes(thing)) this.named.push(thing);
    return `f${this.named.indexOf(thing)}`;
  };

  /** It goes on to the next column if this one ends in the separator. */
  of(column: EverydayColumn, index: number): string {
    const code = attempt(() => this.#valueCode(column));
    if (!code) return 'break;';
    const { separatorByte, minColumns } = this.scanner;
    const endsRecord = index + 1 >= minColumns ? '(next === 10 || next === 13)' : 'false';
    return `
      ${this.#enclosed(code.scan)}
      const next = bytes[after];
      if ((next !== ${separatorByte} && !${endsRecord})${column.empty === null || column.empty === '' ? '' : ' || end === start'}) break;
      ${column.place < 0 ? '' : this.#store(column, code)}
      at = (after + 1) | 0;
      hasEnded = next !== ${separatorByte};
      if (hasEnded) break;
      ${this.isShared ? 'continue;' : `index = ${index + 1}; if (at >= last) break;`}`;
  }

  #store({ place, empty, written }: EverydayColumn, { value, isAsWritten }: ValueCode): string {
    const cell = `row[${this.isShared ? 'places[index]' : place}]`;
    const copied = written ? `${isAsWritten} ? new ${this.name(SourceText)}(chunk, start, end) : ` : '';
    return `if (end > start) ${cell} = ${copied}${value}; ${empty === '' ? `else ${cell} = '';` : ''}`;
  }

  /** Scans a value within its enclosures, if it has them, and sets `after` to the place behind those. */
  #enclosed(scan: string): string {
    const { enclosureByte, separatorByte, delimiters } = this.scanner;
    const isSimple = delimiters.enclosure.length <= 1 && enclosureByte !== separatorByte;
    return `
      ${isSimple ? '' : `if (bytes[at] === ${enclosureByte}) break;`}
      const start = bytes[at] === ${enclosureByte} ? (at + 1) | 0 : at;
      let end = start;
      ${scan}
      if (start > at && bytes[end] !== ${enclosureByte}) break;
      const after = (end + start - at) | 0;`;
  }

  #valueCode({ field, place, written }: EverydayColumn): ValueCode | undefined {
    if (!field) return undefined;
    const text = textCode(this.scanner, place >= 0, this.name);
    if (!field.lazy) return field.type === 'String' ? text : this.#typedCode(field, written);
    // A lazy value stays text. Only a text that is to be copied needs a closer look.
    const typed = written?.type === field.type ? this.#typedCode(field, written) : undefined;
    if (typed) return { ...typed, value: 'scanner.ascii(start, end)' };
    return { ...text, isAsWritten: String(written?.type === 'String') };
  }

  #typedCode(field: Field, written: Field | undefined): ValueCode | undefined {
    if (isDateType(field.type)) return this.#dates.of(field, written);
    if (isNumericType(field.type)) return numberCode(field, written, this.scanner.delimiters.separator, this.name);
    return undefined;
  }
}

export function everydayReader(columns: EverydayColumn[], scanner: RecordScanner): EverydayReader {
  const isShared = columns.length > MOST_UNSHARED_COLUMNS;
  const columnCodes = new ColumnCodes(scanner, isShared);
  const codes = columns.map((column, index) => columnCodes.of(column, index));
  const cases = isShared ? [...new Set(codes)] : codes;
  const caseNumbers = columnCodes.name(Int32Array.from(codes, (code) => cases.indexOf(code)));
  const places = columnCodes.name(Int32Array.from(columns, ({ place }) => place));
  return unrolled(
    columnCodes.named,
    () => `(scanner, index, row) => {
      const places = ${places}, { chunk } = scanner, { bytes, view } = chunk, last = (bytes.length - ${MARGIN}) | 0;
      let at = scanner.at | 0, hasEnded = false;
      for (; index < ${columns.length} && at < last; index++) {
        switch (${isShared ? `${caseNumbers}[index]` : 'index'}) { ${cases.map((code, i) => `case ${i}: { ${code} }`).join('\n')} }
        break;
      }
      scanner.at = hasEnded ? at - 1 : at;
      if (hasEnded) scanner.count = ++index;
      return index;
    }`,
  );
}
