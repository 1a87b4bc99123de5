import { EnoughRows, isStop, type Step } from '../../../sdk/index.js';
import type { Chunks } from '../../../io/archive.js';
import { separatorNamedBy, type RecordScanner } from '../../../formats/delimited/record-scanner.js';
import { readChunks, type InputFile } from '../../../io/input-file.js';
import { PieceError, type TextSource } from '../../../io/text-source.js';
import { withoutEndMark } from '../../../io/transcode.js';
import { CONFLICT } from '../../../io/text-file.js';
import { retyped, type Field } from '../../../values/field.js';
import { fileText, type FileText } from '../file-text.js';
import { INVALID_BYTES_DIFFERENCE } from '../invalid-bytes.js';

export const OPEN_ENCLOSURE = 'An enclosure that opens in this record is never closed.';

export const END_MARK_DIFFERENCE = 'A Ctrl-Z at the end of a file is not data.';

export const delimitedDifferences = [
  INVALID_BYTES_DIFFERENCE,
  'A header that holds no field name fails the step if the next line holds all of them.',
  "Excel's `sep=` line above the header is skipped.",
  END_MARK_DIFFERENCE,
  'If several fields are declared, a record that is a git conflict marker fails the step.',
];

export const fieldInjectionKeys = {
  name: 'FIELD_NAME',
  type: 'FIELD_TYPE',
  mask: 'FIELD_FORMAT',
  currency: 'FIELD_CURRENCY',
  decimal: 'FIELD_DECIMAL',
  grouping: 'FIELD_GROUP',
  length: 'FIELD_LENGTH',
  precision: 'FIELD_PRECISION',
  trim: 'FIELD_TRIM_TYPE',
};

/** The field under lazy conversion. */
export const lazyField = (field: Field): Field => ({
  ...field,
  lazy: { ...retyped(field, 'String'), length: -1, precision: -1 },
});

export const textSource = (
  file: InputFile,
  encoding: string,
  step: Step,
  chunks = (): Chunks => readChunks(file),
): FileText => fileText(step, file, encoding, { chunks, prepare: withoutEndMark });

/** Does some reading, and tells any fault with its file and line. */
export async function reading(source: TextSource, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    throw isStop(error) || error instanceof EnoughRows ? error : await source.explain(error);
  } finally {
    await source.close();
  }
}

interface DelimitedFields {
  fields: { name: string }[];
  separator: string;
}

export interface PeekedRecord {
  text: string;
  cells: string[];
  /** Where it starts in its piece, and the offset in the file at which it ends. */
  piece: Buffer;
  start: number;
  end: number;
}

/** Up to `count` records from the start of a file, which `source.pieces` can still give. */
export async function firstRecords(source: TextSource, scanner: RecordScanner, count: number): Promise<PeekedRecord[]> {
  const records: PeekedRecord[] = [];
  for await (const piece of source.peek((bytes) => scanner.wholeRecords(bytes))) {
    for (scanner.load(piece); scanner.next();) {
      const { start, at } = scanner;
      if (scanner.isOpen) throw new PieceError(piece, start, OPEN_ENCLOSURE);
      const cells = Array.from({ length: scanner.count }, (_, index) => scanner.text(index));
      records.push({ text: piece.toString('utf8', start, at), cells, piece, start, end: source.offsetOf(piece) + at });
      if (records.length >= count) return records;
    }
  }
  return records;
}

const CONFLICT_MARKER = '<<<<<<< ';

/** A file of one field may be source code, and a line with a separator is data. */
export const isConflict = (record: string, { fields, separator }: DelimitedFields): boolean =>
  record.startsWith(CONFLICT_MARKER) && fields.length > 1 && !record.split(/[\r\n]/, 1)[0].includes(separator);

/** Throws if git's marker starts a record of a piece. One search of the piece shows that nearly always none does. */
export function refuseConflict(piece: Buffer, scanner: RecordScanner, settings: DelimitedFields): void {
  if (!piece.includes(CONFLICT_MARKER)) return;
  for (scanner.load(piece); scanner.next();)
    if (isConflict(piece.toString('utf8', scanner.start, scanner.at), settings))
      throw new PieceError(piece, scanner.start, CONFLICT);
}

const SEPARATORS = new Map([
  [';', 'semicolons'],
  [',', 'commas'],
  ['\t', 'tabs'],
  ['|', 'bars'],
]);

/** Says why a header has only one column, where several are declared. */
export function undividedHeader(header: string, separator: string): string {
  if (header.startsWith(CONFLICT_MARKER)) return CONFLICT;
  const other = [...SEPARATORS].find(([each]) => each !== separator && header.includes(each))?.[1];
  const cause = other ? `The file seems to be separated by ${other}.` : 'Is there a title above the header?';
  return `The header ${shown(header)} has no delimiter ${JSON.stringify(separator)}, but several fields are declared. ${cause}`;
}

const shown = (line: string): string => JSON.stringify(line.slice(0, 80));

export const isSeparatorLine = (line: string, separator: string): boolean => separatorNamedBy(line) === separator;

/** How many of some cells hold the name of a field. */
export function namesAmong(cells: string[], fields: { name: string }[]): number {
  const texts = new Set(cells.map((cell) => cell.trim().toLowerCase()));
  return fields.filter(({ name }) => texts.has(name.toLowerCase())).length;
}

/** Says why a line with delimiters is not the header, if the next one would be read as a row of field names. */
export function falseHeader(
  header: { text: string; cells: string[] },
  next: string[],
  { fields, separator }: DelimitedFields,
): string | undefined {
  if (isSeparatorLine(header.text, separator))
    return `The line ${shown(header.text)} is for Excel, and the field names do not follow it. Remove it.`;
  if (fields.length > 1 && namesAmong(next, fields) === fields.length && !namesAmong(header.cells, fields))
    return `The header ${shown(header.text)} seems to be a title: the field names are in the next line.`;
  return undefined;
}
