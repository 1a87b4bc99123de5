// The columns of delimited and fixed-width files.
import { scannerFor } from '../../../formats/delimited/escaping-scanner.js';
import { isSeparatorLine, otherSeparatorIn } from '../../../formats/delimited/header.js';
import { delimitedSplitter, type EscapedDelimiters } from '../../../formats/delimited/line-splitter.js';
import { OPEN_ENCLOSURE } from '../../../formats/delimited/record-scanner.js';
import { LineSelector } from '../../../formats/lines/line-selector.js';
import type { FileSystem } from '../../../io/file-system/file-system.js';
import { readChunks, type InputFile } from '../../../io/file-system/input-file.js';
import { zipEntries } from '../../../io/streams/archive.js';
import type { Chunks } from '../../../io/streams/chunks.js';
import { filesWithKeys, objectUrl } from '../../../steps/shared/s3-keys.js';
import type { CsvSettings } from '../../../steps/shared/text/csv-file.js';
import type { InputSettings } from '../../../steps/shared/text/input-settings.js';
import { lineOptions } from '../../../steps/shared/text/line-reading.js';
import { proposalFor } from './proposal.js';
import { firstFile, SAMPLE_ROWS, sampleOf, sampling, TOO_LONG, unpackedChunks, type Sample } from './sample.js';
import { withUniqueNames, type FoundField, type SourceRequest } from './source.js';

/** The whole records of a sample, each as its text. */
function recordsOf({ bytes, isWhole }: Sample, delimiters: EscapedDelimiters): string[] {
  const scanner = scannerFor(delimiters);
  const records: string[] = [];
  for (scanner.load(bytes); records.length < SAMPLE_ROWS && scanner.next();) {
    if (!isWhole && scanner.at >= bytes.length) break;
    if (scanner.isOpen) throw new Error(`Record ${records.length + 1}: ${OPEN_ENCLOSURE}`);
    records.push(bytes.toString('utf8', scanner.start, scanner.at));
  }
  if (!records.length) throw new Error(isWhole ? 'The file has only empty lines.' : TOO_LONG);
  if (/^"?sep=.?"?$/i.test(records[0]) && !isSeparatorLine(records[0], delimiters.separator))
    throw new Error(`Its first line, ${records[0]}, names another delimiter than the step's.`);
  return isSeparatorLine(records[0], delimiters.separator) ? records.slice(1) : records;
}

/** Throws if the first line is not what the settings take it for. */
function checkFirstLine(line: string, [first, next]: string[][], separator: string): void {
  if (first.length > 1) return;
  const other = otherSeparatorIn(line, separator);
  const lacks = `Its first line has no delimiter ${JSON.stringify(separator)}`;
  if (other && first[0] === line) throw new Error(`${lacks}. The file seems to be separated by ${other}.`);
  if ((next as string[] | undefined)?.at(1) !== undefined)
    throw new Error(`${lacks}, but the next one has. Is there a title above the header?`);
}

function delimitedFields(header: string | undefined, records: string[], delimiters: EscapedDelimiters): FoundField[] {
  const splitter = delimitedSplitter(delimiters);
  const lines = header === undefined ? records : [header, ...records];
  const all = lines.map((line) => [...splitter.split(line)]);
  if (!all.length) throw new Error('The settings leave no line of it to read.');
  checkFirstLine(lines[0], all, delimiters.separator);

  const rows = header === undefined ? all : all.slice(1);
  const names = header === undefined ? rows.reduce((a, b) => (b.length > a.length ? b : a)).map(() => '') : all[0];
  // Where commas separate the fields, they are hardly ever decimal marks.
  const prefersPoint = delimiters.separator === ',';
  const columnAt = (index: number): string[] => rows.map((cells) => cells.at(index) ?? '');
  return withUniqueNames(names.map((name, index) => ({ name, ...proposalFor(columnAt(index), prefersPoint) })));
}

interface Place {
  name?: string;
  position: number;
  length: number;
}

/** Each field starts after a position that is blank in every line, and reaches to the next field. */
function columnsBetweenBlanks(lines: string[]): Place[] {
  const width = lines.reduce((most, { length }) => Math.max(most, length), 0);
  const isBlank = Array.from({ length: width }, (_, at) => lines.every((line) => !line.charAt(at).trim()));
  const starts = [...isBlank.keys()].filter((at) => !isBlank[at] && (at === 0 || isBlank[at - 1])).with(0, 0);
  return starts.map((position, index) => ({ position, length: (starts.at(index + 1) ?? width) - position }));
}

/** Fields that have their positions keep those and their names, and get only their types. */
function fixedFields(
  header: string | undefined,
  records: string[],
  placed: Place[],
  countsBytes: boolean,
): FoundField[] {
  const lines = [header ?? '', ...records];
  if (!records.some((line) => line.trim())) throw new Error('The settings leave no line of it to read.');
  if (countsBytes && lines.some((line) => /[^\0-\x7f]/.test(line)))
    throw new Error('Positions in bytes cannot be proposed for text that is not ASCII.');
  const columns = placed.length ? placed : columnsBetweenBlanks(lines);
  return withUniqueNames(
    columns.map(({ name, position, length }) => {
      const [title, ...cells] = lines.map((line) => line.slice(position, position + length));
      return { name: name ?? title, ...proposalFor(cells), position, length, width: length, trim: 'both' };
    }),
  );
}

export const csvFields = ({ context, settings }: SourceRequest<CsvSettings>): Promise<FoundField[]> =>
  fieldsOfCsv(context.files, settings.file, settings);

async function fieldsOfCsv(
  files: FileSystem,
  name: string,
  settings: Omit<CsvSettings, 'encoding'> & { encoding?: string },
): Promise<FoundField[]> {
  const { separator, enclosure, hasHeader, encoding = '' } = settings;
  if (!separator) throw new Error('Give the delimiter first.');
  const file = await firstFile(files, [{ name }]);
  return sampling(file, async () => {
    const delimiters = { separator, enclosure, escape: '' };
    const records = recordsOf(await sampleOf(await unpackedChunks(file), encoding), delimiters);
    return delimitedFields(hasHeader ? records.shift() : undefined, records, delimiters);
  });
}

async function textChunks(files: FileSystem, file: InputFile, settings: InputSettings): Promise<Chunks> {
  if (settings.compression !== 'Zip') return unpackedChunks(file);
  for await (const { name, isFolder, chunks } of zipEntries(await files.localCopy(file)))
    if (!isFolder && !name.startsWith('__MACOSX/')) return chunks();
  return [];
}

function linesOf({ bytes, isWhole }: Sample): string[] {
  const lines = bytes.toString().split(/\r\n?|\n/, SAMPLE_ROWS + 1);
  return isWhole && lines.at(-1) ? lines : lines.slice(0, -1);
}

export async function textFileFields({ context, settings }: SourceRequest<InputSettings>): Promise<FoundField[]> {
  const isDelimited = settings.fileType === 'CSV';
  if (isDelimited && !settings.separator) throw new Error('Give the separator first.');
  const file = await firstFile(context.files, settings.files);
  return sampling(file, async () => {
    const sample = await sampleOf(await textChunks(context.files, file, settings), settings.encoding);
    const selector = new LineSelector(lineOptions(settings, 'new'), { input: 0 });
    const records: string[] = [];
    for (const [index, text] of (isDelimited ? recordsOf(sample, settings) : linesOf(sample)).entries()) {
      const record = selector.take({ text, number: index + 1 });
      if (selector.hasEnded) break;
      if (record) records.push(record.text);
    }
    const header = selector.header?.text;
    const placed = settings.fields.filter(({ position, length }) => position >= 0 && length > 0);
    return isDelimited
      ? delimitedFields(header, records, settings)
      : fixedFields(header, records, placed, settings.unit === 'Bytes');
  });
}

interface FixedSettings {
  file: string;
  encoding: string;
  hasHeader: boolean;
  hasLineEnds: boolean;
}

export async function fixedFileFields({ context, settings }: SourceRequest<FixedSettings>): Promise<FoundField[]> {
  if (!settings.hasLineEnds) throw new Error('Widths can be proposed only for a file that has line feeds.');
  const file = await firstFile(context.files, [{ name: settings.file }]);
  return sampling(file, async () => {
    const lines = linesOf(await sampleOf(readChunks(file), settings.encoding));
    return fixedFields(settings.hasHeader ? lines.shift() : undefined, lines, [], true);
  });
}

type S3Settings = CsvSettings & Parameters<typeof filesWithKeys>[0] & { bucket: string };

export function s3CsvFields({ context, settings }: SourceRequest<S3Settings>): Promise<FoundField[]> {
  const { bucket, file: key } = settings;
  if (!bucket || !key) throw new Error('Name the bucket and the file first.');
  return fieldsOfCsv(filesWithKeys(settings, context), objectUrl(bucket, key), settings);
}
