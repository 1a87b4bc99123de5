// Finds a file's header, and the common mistakes that would turn a header or other text into rows.
import { CONFLICT } from '../../io/text/text-file.js';
import { ChunkError, type TextSource } from '../../io/text/text-source.js';
import { OPEN_ENCLOSURE, separatorNamedBy, type RecordScanner } from './record-scanner.js';

interface DelimitedFields {
  fields: { name: string }[];
  separator: string;
}

interface PeekedRecord {
  text: string;
  cells: string[];
  chunk: Buffer;
  /** Where it starts in its chunk. */
  start: number;
  /** The offset in the file at which it ends. */
  end: number;
}

/** Reads up to `count` records from the start of a file. `source.chunks` still gives them afterwards. */
export async function firstRecords(source: TextSource, scanner: RecordScanner, count: number): Promise<PeekedRecord[]> {
  const records: PeekedRecord[] = [];
  for await (const chunk of source.peek((bytes) => scanner.wholeRecords(bytes))) {
    for (scanner.load(chunk); scanner.next();) {
      const { start, at } = scanner;
      if (scanner.isOpen) throw new ChunkError(chunk, start, OPEN_ENCLOSURE);
      const cells = Array.from({ length: scanner.count }, (_, index) => scanner.text(index));
      records.push({ text: chunk.toString('utf8', start, at), cells, chunk, start, end: source.offsetOf(chunk) + at });
      if (records.length >= count) return records;
    }
  }
  return records;
}

const CONFLICT_MARKER = '<<<<<<< ';

/**
 * Whether a record is a git conflict marker. A file with one field may be source code, and a line with a separator is
 * data.
 */
export const isConflict = (record: string, { fields, separator }: DelimitedFields): boolean =>
  record.startsWith(CONFLICT_MARKER) && fields.length > 1 && !record.split(/[\r\n]/, 1)[0].includes(separator);

/** Throws if a record of a chunk is a conflict marker. Usually one search of the chunk shows that none is. */
export function refuseConflict(chunk: Buffer, scanner: RecordScanner, settings: DelimitedFields): void {
  if (!chunk.includes(CONFLICT_MARKER)) return;
  for (scanner.load(chunk); scanner.next();)
    if (isConflict(chunk.toString('utf8', scanner.start, scanner.at), settings))
      throw new ChunkError(chunk, scanner.start, CONFLICT);
}

const SEPARATORS = new Map([
  [';', 'semicolons'],
  [',', 'commas'],
  ['\t', 'tabs'],
  ['|', 'bars'],
]);

/** The name, in the plural, of a usual separator that a line has besides `separator`. */
export const otherSeparatorIn = (line: string, separator: string): string | undefined =>
  [...SEPARATORS].find(([each]) => each !== separator && line.includes(each))?.[1];

/** The message for a header that has only one column, although several fields are declared. */
export function singleColumnMessage(header: string, separator: string): string {
  if (header.startsWith(CONFLICT_MARKER)) return CONFLICT;
  const other = otherSeparatorIn(header, separator);
  const cause = other ? `The file seems to be separated by ${other}.` : 'Is there a title above the header?';
  return `The header ${excerpt(header)} has no delimiter ${JSON.stringify(separator)}, but several fields are declared. ${cause}`;
}

const excerpt = (line: string): string => JSON.stringify(line.slice(0, 80));

export const isSeparatorLine = (line: string, separator: string): boolean => separatorNamedBy(line) === separator;

/** The number of fields whose names are among the cells. */
export function countFieldNames(cells: string[], fields: { name: string }[]): number {
  const texts = new Set(cells.map((cell) => cell.trim().toLowerCase()));
  return fields.filter(({ name }) => texts.has(name.toLowerCase())).length;
}

/** The message for a line that has delimiters but is not the real header. Undefined if it seems to be the header. */
export function wrongHeaderMessage(
  header: { text: string; cells: string[] },
  next: string[],
  { fields, separator }: DelimitedFields,
): string | undefined {
  if (isSeparatorLine(header.text, separator))
    return `The line ${excerpt(header.text)} is for Excel, and the field names do not follow it. Remove it.`;
  if (fields.length > 1 && countFieldNames(next, fields) === fields.length && !countFieldNames(header.cells, fields))
    return `The header ${excerpt(header.text)} seems to be a title: the field names are in the next line.`;
  return undefined;
}
