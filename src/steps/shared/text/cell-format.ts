import { ByteWriter } from '../../../values/byte-writer.js';
import { charsetNamed } from '../../../values/charset.js';
import { converter } from '../../../values/convert.js';
import { materialized, type Field } from '../../../values/field.js';
import { formatter, valueWriter, type ValueWriter } from '../../../values/format.js';
import { nativeFormatter } from '../../../values/java-text.js';
import type { Layout } from '../../../values/layout.js';
import { localeNamed } from '../../../values/locale.js';
import { platform } from '../../../values/platform.js';
import { escapeRegExp, fitted, trim } from '../../../values/text.js';
import { isDateType, isNumericType, type Value } from '../../../values/value.js';
import { lineEndOf, type ColumnSettings, type OutputSettings } from './output-settings.js';
import type { Cell } from '../../../values/line-writer.js';

/** The length that Kettle gives to text without a limit. */
const UNLIMITED = 9_999_999;

const widthOf = ({ length }: Field): number => (length > 0 && length < UNLIMITED ? length : 0);

/** The field as a line of the field list has it written. */
function listedField(field: Field, column: ColumnSettings, encoding: string): Field {
  const { length, precision, decimal, grouping, currency } = column;
  const mask = column.mask || field.mask;
  return { ...field, mask, length, precision, decimal, grouping, currency, trim: column.trim, encoding, padded: true };
}

/** Whether Kettle copies a lazy field's text, which it does where it holds the two formats to be the same. */
function keepsSpelling(field: Field, source: Field): boolean {
  if (field.trim !== 'none' || field.encoding !== source.encoding || field.type === 'Integer') return false;
  if (isDateType(field.type)) return field.mask === source.mask;
  if (!isNumericType(field.type)) return source.trim === 'none';
  const decimalOf = ({ decimal }: Field): string => decimal || localeNamed().decimal;
  const hasSameMask = field.mask !== '' && field.mask === source.mask;
  const hasSameSymbols = field.grouping !== '' && field.grouping === source.grouping;
  return (
    field.length < 0 && field.precision < 0 && hasSameMask && hasSameSymbols && decimalOf(field) === decimalOf(source)
  );
}

/** Java's toString, for a fast dump. */
function javaWriter(field: Field): ValueWriter {
  if (field.type === 'Binary') return valueWriter(field);
  const format = nativeFormatter(field);
  const prefix = field.type === 'Internet Address' ? '/' : '';
  return (value, out) => out.text(prefix + format(value));
}

/** Compiles the test for text that would not read back as one field unless it is enclosed. */
function enclosureNeed({ separator, enclosure }: OutputSettings): (text: string) => boolean {
  const literals = [separator, enclosure].filter(Boolean).map(escapeRegExp);
  const pattern = new RegExp([...literals, '[\\r\\n]'].join('|'));
  return (text) => pattern.test(text);
}

const writeAsItIs = (text: string, out: ByteWriter): void => out.text(text);

function textWriter(settings: OutputSettings, isForced: boolean): (text: string, out: ByteWriter) => void {
  const { enclosure, neverEnclosesAtNeed } = settings;
  if (!enclosure || (neverEnclosesAtNeed && !isForced)) return writeAsItIs;
  const needsEnclosure = enclosureNeed(settings);
  const doubled = (): string => enclosure + enclosure;
  return (text, out) => {
    const encloses = text !== '' && (isForced || needsEnclosure(text));
    if (!encloses) return out.text(text);
    out.text(enclosure);
    out.text(text.includes(enclosure) ? text.replaceAll(enclosure, doubled) : text);
    out.text(enclosure);
  };
}

function stringCell(field: Field, nullText: string, settings: OutputSettings): Omit<Cell, 'index'> {
  const write = textWriter(settings, settings.alwaysEncloses && !settings.pads);
  const width = settings.ignoresMasks ? 0 : widthOf(field);
  const [sourceSides, sides] = settings.ignoresMasks
    ? (['none', 'none'] as const)
    : [field.lazy?.trim ?? 'none', field.trim];
  const out = new ByteWriter(16);
  write(nullText || (field.padded || settings.pads ? ' '.repeat(width) : ''), out);
  const nullBytes = out.take();
  const emptyIsNullText = nullText !== '' && platform.emptyIsNull;
  if (!width && !emptyIsNullText && sides === 'none' && sourceSides === 'none')
    return { nullBytes, write: write as ValueWriter };
  return {
    nullBytes,
    write(value, line) {
      const source = trim(value as string, sourceSides);
      if (source === '' && emptyIsNullText) return line.append(nullBytes);
      const text = trim(source, sides);
      write(width ? fitted(text, width) : text, line);
    },
  };
}

/** Compiled on first use: a mask left over from another type is only an error if a value meets it. */
function maskedWriter(field: Field, settings: OutputSettings): ValueWriter {
  const charset = charsetNamed(settings.encoding);
  // The line is transcoded as a whole, which turns these bytes back into themselves.
  if (field.type === 'Binary' && !charset.isUtf8) return (value, out) => out.text(charset.decode(value as Uint8Array));
  if (settings.ignoresMasks) return javaWriter(field);
  try {
    return valueWriter(field);
  } catch (error) {
    return () => {
      throw error;
    };
  }
}

/** The blanks that keep later columns in place. With no mask, a number is wider than its length. */
function nullPadding(field: Field): string {
  const isImplied = widthOf(field) > 0 && !field.mask && (field.type === 'Integer' || field.type === 'Number');
  return ' '.repeat(
    isImplied ? (formatter({ ...materialized(field), padded: false })(0)?.length ?? 0) : widthOf(field),
  );
}

function valueCell(field: Field, nullText: string, settings: OutputSettings): Omit<Cell, 'index'> {
  const nullBytes = Buffer.from(nullText || (settings.pads && !settings.ignoresMasks ? nullPadding(field) : ''));
  const { lazy } = field;
  if (!lazy) return { nullBytes, write: maskedWriter(field, settings) };
  if (settings.ignoresMasks || keepsSpelling(field, lazy)) return { nullBytes, write: writeAsItIs as ValueWriter };
  const convert = converter(lazy, materialized(field));
  const write = maskedWriter(materialized(field), settings);
  return {
    nullBytes,
    write(text, out) {
      const value: Value = convert(text);
      if (value === null) out.append(nullBytes);
      else write(value, out);
    },
  };
}

/** How each column of the file is written. */
export function cellsOf(settings: OutputSettings, input: Layout): Cell[] {
  const cell = (index: number, field: Field, nullText = ''): Cell => ({
    index,
    ...(field.type === 'String' ? stringCell : valueCell)(field, nullText, settings),
  });
  if (!settings.columns.length) return input.fields.map((field, index) => cell(index, field));
  return settings.columns.map((column) => {
    const { index, field } = input.find(column.name);
    return cell(index, listedField(field, column, settings.encoding || charsetNamed('').name), column.nullText);
  });
}

/** The header, which is also the footer. A name is enclosed by force only if its field is a String. */
export function headerLine(settings: OutputSettings, input: Layout): Uint8Array {
  const out = new ByteWriter(256);
  const names = settings.columns.length ? settings.columns.map(({ name }) => name) : input.names;
  for (const [i, name] of names.entries()) {
    if (i > 0) out.text(settings.separator);
    textWriter(settings, settings.alwaysEncloses && input.find(name).field.type === 'String')(name, out);
  }
  out.text(lineEndOf(settings));
  return out.take();
}
