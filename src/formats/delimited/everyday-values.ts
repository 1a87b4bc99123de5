// Generates the code that reads the everyday forms of a record's values. It has no test of a setting and no call for a
// column, which makes it twice as fast. The code holds only numbers and our own names, never a user's text.
import { QuickDates } from '../../values/date-parse-quick.js';
import { Decimal } from '../../values/decimal.js';
import { POWERS_OF_TEN } from '../../values/digits.js';
import { retyped, type Field } from '../../values/field.js';
import { dateMaskOf, numberMaskOf } from '../../values/format.js';
import { hasPlainDigits } from '../../values/number-parse.js';
import { unrolled } from '../../values/unroll.js';
import { isDateType, isNumericType, type Row } from '../../values/value.js';
import type { RecordScanner } from './record-scanner.js';

/** Nearer than this to the end of the bytes, no value is taken for an everyday one. No date here is as long. */
const MARGIN = 32;

/** The everyday form of a column's values. */
export type Form =
  { kind: 'text' } | { kind: 'date'; dates: QuickDates } | { kind: 'number'; type: Field['type']; point: number };

export interface EverydayColumn {
  form: Form | undefined;
  /** Its place in a row, or -1 if its value is not kept. */
  place: number;
  /** Whether an empty text is null. */
  emptyIsNull: boolean;
}

/**
 * Reads the columns from an index on, from where the scanner stands, and gives the index of the first that it has not read.
 * The scanner then stands at that column, or knows that the record has ended. The row must hold nulls at first.
 */
export type EverydayReader = (scanner: RecordScanner, index: number, row: Row) => number;

/** It throws for an illegal mask. */
export function formOf(field: Field, separator: string): Form | undefined {
  const { type } = field;
  if (type === 'String') return { kind: 'text' };
  if (isDateType(type)) {
    const mask = dateMaskOf(field);
    const dates = QuickDates.of(mask);
    return dates && dates.size < MARGIN && !mask.pattern.includes(separator) ? { kind: 'date', dates } : undefined;
  }
  const mask = isNumericType(type) ? numberMaskOf(retyped(field, 'String')) : undefined;
  if (!mask || !hasPlainDigits(mask) || mask.decimal === separator) return undefined;
  return { kind: 'number', type, point: mask.decimal.charCodeAt(0) };
}

/** The code for a value that starts at `at`. `scan` sets `end`, and breaks if the text has another form. */
interface ValueCode {
  scan: string;
  value: string;
}

/** Text of visible ASCII at both ends is neither trimmed nor taken for null. It is scanned four bytes at a time. */
const textCode = ({ separatorWord, enclosureByte }: RecordScanner, isKept: boolean): ValueCode => ({
  scan: `
    if (bytes[at] === ${enclosureByte}) break;
    let found = 0;
    for (; found === 0 && end < last; end += 4) {
      const word = view.getInt32(end, true);
      found = (((word ^ ${separatorWord}) - 0x01010101) | (word - 0x0e0e0e0e)${isKept ? ' | word' : ''}) & ${isKept ? '' : '~word & '}0x80808080;
    }
    if (found === 0) break;
    end += ((31 - Math.clz32(found & (~found + 1))) >> 3) - 4;
    ${isKept ? 'if (end > at && (bytes[at] <= 32 || bytes[end - 1] <= 32)) break;' : ''}`,
  value: 'scanner.ascii(at, end)',
});

const dateCode = (size: number): ValueCode => ({
  scan: `
    const instant = bytes[at] >= 48 && bytes[at] <= 57 ? dates[index].millisAt(bytes, view, at) : NaN;
    if (instant === instant) end += ${size};`,
  value: 'instant',
});

const DIGITS = 'for (let digit; (digit = bytes[end] - 48) >= 0 && digit <= 9; end++) units = (units * 10 + digit) | 0;';

/** Up to nine digits, with a minus and a point at most. */
function numberCode({ type, point }: Extract<Form, { kind: 'number' }>): ValueCode {
  const scan = `
    const sign = bytes[at] === 45 ? -1 : 1;
    const first = (end += (1 - sign) >> 1);
    let units = 0;
    ${DIGITS}
    const whole = end - first;
    const decimalsAt = ${type === 'Integer' ? 'end' : `(end += bytes[end] === ${point} ? 1 : 0)`};
    ${type === 'Integer' ? '' : DIGITS}
    const scale = end - decimalsAt;
    if (whole + scale > 9 || (whole === 0 && end > at)) break;`;
  if (type === 'Number') return { scan, value: '(sign * units) / POWERS_OF_TEN[scale]' };
  return { scan, value: type === 'Integer' ? 'Math.imul(sign, units)' : 'new Decimal(Math.imul(sign, units), scale)' };
}

function valueCode({ form, place }: EverydayColumn, scanner: RecordScanner): ValueCode | undefined {
  if (form?.kind === 'text') return textCode(scanner, place >= 0);
  return form?.kind === 'date' ? dateCode(form.dates.size) : form && numberCode(form);
}

/** A case of the reader's switch. It goes on to the next column if this one ends in the separator. */
function columnCode(column: EverydayColumn, index: number, scanner: RecordScanner): string {
  const { place, emptyIsNull } = column;
  const code = valueCode(column, scanner);
  if (!code) return 'break;';
  const endsRecord = index + 1 >= scanner.minColumns ? '(next === 10 || next === 13)' : 'false';
  return `
    let end = at;
    ${code.scan}
    const next = bytes[end];
    if ((next !== ${scanner.separatorByte} && !${endsRecord})${emptyIsNull ? '' : ' || end === at'}) break;
    ${place < 0 ? '' : `if (end > at) row[places[index]] = ${code.value};`}
    at = end + 1;
    if (next === ${scanner.separatorByte}) continue;
    hasEnded = true;
    break;`;
}

/** Columns of the same form share their code, since V8 takes some milliseconds to optimise each case. */
export function everydayReader(columns: EverydayColumn[], scanner: RecordScanner): EverydayReader {
  const codes = columns.map((column, index) => columnCode(column, index, scanner));
  const cases = [...new Set(codes)];
  const values = {
    Decimal,
    POWERS_OF_TEN,
    cases: Int32Array.from(codes, (code) => cases.indexOf(code)),
    places: Int32Array.from(columns, ({ place }) => place),
    dates: columns.map(({ form }) => (form?.kind === 'date' ? form.dates : undefined)),
  };
  const namesOf = (given: string[]): string =>
    Object.keys(values)
      .map((name, i) => `${name} = ${given[i]}`)
      .join();
  return unrolled(
    Object.values(values),
    (names) => `(scanner, index, row) => {
      const ${namesOf(names)}, { bytes, view } = scanner, last = bytes.length - ${MARGIN};
      let at = scanner.at | 0, hasEnded = false;
      for (; index < ${columns.length} && at < last; index++) {
        switch (cases[index]) { ${cases.map((code, i) => `case ${i}: { ${code} }`).join('\n')} }
        break;
      }
      scanner.at = hasEnded ? at - 1 : at;
      if (hasEnded) scanner.count = ++index;
      return index;
    }`,
  );
}
