import { ByteWriter } from '../../values/byte-writer.js';
import { charsetNamed } from '../../values/charset.js';
import { converter } from '../../values/convert.js';
import { field as newField, materialized, type Field } from '../../values/field.js';
import { formatter, valueWriter, type ValueWriter } from '../../values/format.js';
import { nativeFormatter } from '../../values/java-text.js';
import type { Layout } from '../../values/layout.js';
import { lineWriter, type Cell, type LineWriter } from '../../values/line-writer.js';
import { localeNamed } from '../../values/locale.js';
import { namesOf } from '../../values/names.js';
import { platform } from '../../values/platform.js';
import { WrittenLine, type SourceText } from '../../values/source-text.js';
import { escapeRegExp, fitted, trim } from '../../values/text.js';
import { isDateType, isNumericType, type Value } from '../../values/value.js';
import type { Delimiters } from './record-scanner.js';

const LINE_ENDS = { UNIX: '\n', DOS: '\r\n', CR: '\r', None: '' };

/** A field to write, and its format. */
interface WrittenColumn extends Pick<
  Field,
  'name' | 'mask' | 'length' | 'precision' | 'decimal' | 'grouping' | 'currency' | 'trim'
> {
  nullText: string;
}

export interface WriterOptions extends Delimiters {
  /** If there are none, all fields are written in their own formats. */
  columns: readonly WrittenColumn[];
  lineEnd: keyof typeof LINE_ENDS;
  /** The file's encoding. The writer itself always makes UTF-8. */
  encoding: string;
  alwaysEncloses: boolean;
  /** Does not enclose a string just because it holds a separator, an enclosure or a line break. */
  disablesEnclosureFix: boolean;
  pads: boolean;
  ignoresMasks: boolean;
}

/** The length that Kettle gives to text without a limit. */
const UNLIMITED = 9_999_999;

const widthOf = ({ length }: Field): number => (length > 0 && length < UNLIMITED ? length : 0);

/** The field with the format of its column. */
function listedField(field: Field, column: WrittenColumn, encoding: string): Field {
  const { length, precision, decimal, grouping, currency } = column;
  const mask = column.mask || field.mask;
  return { ...field, mask, length, precision, decimal, grouping, currency, trim: column.trim, encoding, padded: true };
}

/** Whether Kettle writes a lazy field's text unchanged. It does so if it considers the two formats to be the same. */
export function keepsLazyText(field: Field, source: Field): boolean {
  if (field.trim !== 'none' || field.type === 'Integer') return false;
  if (isDateType(field.type)) return field.mask === source.mask;
  if (!isNumericType(field.type)) return source.trim === 'none';
  const decimalOf = ({ decimal }: Field): string => decimal || localeNamed().decimal;
  const hasSameMask = field.mask !== '' && field.mask === source.mask;
  const hasSameSymbols = field.grouping !== '' && field.grouping === source.grouping;
  return (
    field.length < 0 && field.precision < 0 && hasSameMask && hasSameSymbols && decimalOf(field) === decimalOf(source)
  );
}

/** What Kettle writes for an empty cell of a listed field: it pads a number that is still lazy, unless it had no cell. */
export const emptyLazyText = (field: Field): string =>
  field.lazy && (field.type === 'Integer' || field.type === 'Number') ? ' '.repeat(widthOf(field)) : '';

/** Writes values as Java's toString does, for a fast data dump. */
function javaWriter(field: Field): ValueWriter {
  if (field.type === 'Binary') return valueWriter(field);
  const format = nativeFormatter(field);
  const prefix = field.type === 'Internet Address' ? '/' : '';
  return (value, out) => out.text(prefix + format(value));
}

/** Compiles the test for text that would not read back as one field unless it is enclosed. */
function enclosureTest({ separator, enclosure }: WriterOptions): (text: string) => boolean {
  const literals = [separator, enclosure].filter(Boolean).map(escapeRegExp);
  const pattern = new RegExp([...literals, '[\\r\\n]'].join('|'));
  return (text) => pattern.test(text);
}

const writeAsItIs = (text: string, out: ByteWriter): void => out.text(text);

function textWriter(options: WriterOptions, isForced: boolean): (text: string, out: ByteWriter) => void {
  const { enclosure, disablesEnclosureFix } = options;
  if (!enclosure || (disablesEnclosureFix && !isForced)) return writeAsItIs;
  const needsEnclosure = enclosureTest(options);
  const doubled = (): string => enclosure + enclosure;
  return (text, out) => {
    const encloses = text !== '' && (isForced || needsEnclosure(text));
    if (!encloses) return out.text(text);
    out.text(enclosure);
    out.text(text.includes(enclosure) ? text.replaceAll(enclosure, doubled) : text);
    out.text(enclosure);
  };
}

const copyAsItIs = (text: SourceText, out: ByteWriter): void => text.writeTo(out);

/** Like `textWriter`, to which it leaves any text that may hold the separator or the enclosure. */
function textCopier(options: WriterOptions, isForced: boolean): Cell['copy'] {
  const write = textWriter(options, isForced);
  if (write === writeAsItIs) return copyAsItIs;
  const { separator, enclosure } = options;
  const [separatorByte, enclosureByte] = [separator, enclosure].map((each) => Buffer.from(each).at(0) ?? -1);
  return (text, out) => {
    if (text.holdsEither(separatorByte, enclosureByte)) return write(text.toString(), out);
    if (isForced) out.text(enclosure);
    text.writeTo(out);
    if (isForced) out.text(enclosure);
  };
}

/** A cell, with the format that a `SourceText` must have if it can take one. */
interface FormattedCell extends Cell {
  format: Field | undefined;
}

const anyText = (): Field => newField('', 'String');

function stringCell(field: Field, nullText: string, options: WriterOptions): Omit<FormattedCell, 'index'> {
  const isForced = options.alwaysEncloses && !options.pads;
  const write = textWriter(options, isForced);
  const width = options.ignoresMasks ? 0 : widthOf(field);
  const sourceSides = options.ignoresMasks ? 'none' : (field.lazy?.trim ?? 'none');
  const sides = options.ignoresMasks ? 'none' : field.trim;

  const out = new ByteWriter(16);
  write(nullText || (field.padded || options.pads ? ' '.repeat(width) : ''), out);
  const nullBytes = out.take();
  const emptyIsNullText = nullText !== '' && platform.emptyIsNull;
  const cell = { nullBytes, copy: textCopier(options, isForced), format: width ? undefined : anyText() };
  if (!width && !emptyIsNullText && sides === 'none' && sourceSides === 'none')
    return { ...cell, write: write as ValueWriter };
  return {
    ...cell,
    write(value, line) {
      const source = trim(value as string, sourceSides);
      if (source === '' && emptyIsNullText) return line.append(nullBytes);
      const text = trim(source, sides);
      write(width ? fitted(text, width) : text, line);
    },
  };
}

/** A mask may be left over from another type, so a bad one is an error only when a value is written with it. */
function maskedWriter(field: Field, options: WriterOptions): ValueWriter {
  const charset = charsetNamed(options.encoding);
  // The line is transcoded as a whole, which turns these bytes back into themselves.
  if (field.type === 'Binary' && !charset.isUtf8) return (value, out) => out.text(charset.decode(value as Uint8Array));
  if (options.ignoresMasks) return javaWriter(field);
  try {
    return valueWriter(field);
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

/** The blanks that keep later columns in place. Without a mask, a number is wider than its length. */
function nullPadding(field: Field): string {
  const isImplied = widthOf(field) > 0 && !field.mask && (field.type === 'Integer' || field.type === 'Number');
  return ' '.repeat(
    isImplied ? (formatter({ ...materialized(field), padded: false })(0)?.length ?? 0) : widthOf(field),
  );
}

function valueCell(field: Field, nullText: string, options: WriterOptions): Omit<FormattedCell, 'index'> {
  const padding = options.pads ? nullPadding(field) : '';
  const bytesOr = (blanks: string): Buffer => Buffer.from(nullText || (options.ignoresMasks ? '' : blanks));
  const nullBytes = bytesOr(padding);
  const { lazy } = field;
  const cell = { nullBytes, copy: copyAsItIs, format: options.ignoresMasks ? undefined : materialized(field) };
  if (!lazy) return { ...cell, write: maskedWriter(field, options) };
  const emptyBytes = bytesOr(padding || (field.padded ? emptyLazyText(field) : ''));
  const writeText: ValueWriter = (text, out) => (text === '' ? out.append(emptyBytes) : out.text(text as string));
  if (options.ignoresMasks || keepsLazyText(field, lazy)) return { ...cell, format: anyText(), write: writeText };
  const convert = converter(lazy, materialized(field));
  const write = maskedWriter(materialized(field), options);
  return {
    ...cell,
    write(text, out) {
      const value: Value = convert(text);
      if (value === null) out.append(emptyBytes);
      else write(value, out);
    },
  };
}

/** How each column of the file is written. */
function cellsOf(options: WriterOptions, input: Layout): FormattedCell[] {
  const cell = (index: number, field: Field, nullText = ''): FormattedCell => ({
    index,
    ...(field.type === 'String' ? stringCell : valueCell)(field, nullText, options),
  });
  if (!options.columns.length) return input.fields.map((field, index) => cell(index, field));
  return options.columns.map((column) => {
    const { index, field } = input.find(column.name);
    return cell(index, listedField(field, column, options.encoding || charsetNamed('').name), column.nullText);
  });
}

/** Compiles the writing of a row as one line of delimited or fixed-width text. */
export function rowWriter(options: WriterOptions, input: Layout): LineWriter {
  const write = lineWriter(cellsOf(options, input), options.separator, LINE_ENDS[options.lineEnd]);
  return (row, out) => (row[0] instanceof WrittenLine ? row[0].writeTo(out) : write(row, out));
}

/** Each format in which `rowWriter` writes an input field, if it can always take a `SourceText` for it. */
export function copiedFormats(options: WriterOptions, input: Layout, index: number): Field[] | undefined {
  const formats = cellsOf(options, input).flatMap((cell) => (cell.index === index ? [cell.format] : []));
  return formats.every((format) => format !== undefined) ? formats : undefined;
}

/** The header, which is also the footer. Forced enclosures apply only to the names of String fields. */
export function headerLine(options: WriterOptions, input: Layout): Uint8Array {
  const out = new ByteWriter(256);
  const names = options.columns.length ? namesOf(options.columns) : input.names;
  for (const [i, name] of names.entries()) {
    if (i > 0) out.text(options.separator);
    textWriter(options, options.alwaysEncloses && input.find(name).field.type === 'String')(name, out);
  }
  out.text(LINE_ENDS[options.lineEnd]);
  return out.take();
}
