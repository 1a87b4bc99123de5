import { defineStep, text, type SendChunks } from '../../sdk/index.js';
import { RecordScanner } from '../../formats/delimited/record-scanner.js';
import { requireFile } from '../../io/file-system/input-file.js';
import type { TextSource } from '../../io/text/text-source.js';
import { namesOf } from '../../values/names.js';
import { yesOrNo } from '../shared/field-settings.js';
import { readingText } from '../shared/file-text.js';
import { addReadFile } from '../shared/input-files.js';
import {
  csvChunkOptions,
  csvDecoder,
  csvEffects,
  csvFiles,
  csvFlow,
  csvLayout,
  csvSettings,
  findFileField,
  readHeader,
  requireFileName,
  type CsvSource,
} from '../shared/text/csv-file.js';
import { delimitedDifferences, textSource } from '../shared/text/delimited-input.js';

/** A field takes the column of its own name. The other fields take the other columns, in order. */
function columnsOf(fieldNames: string[], header: string[]): number[] {
  const free = new Set(header.keys());
  const take = (fits: (column: number) => boolean): number => {
    const column = [...free].find(fits) ?? -1;
    free.delete(column);
    return column;
  };
  return fieldNames
    .map((name) => take((column) => header[column] === name.replace(/^\uFEFF/, '')))
    .map((column) => (column >= 0 ? column : take(() => true)));
}

/** Yields the records that start between two offsets. */
async function* recordsBetween(
  source: TextSource,
  chunks: AsyncIterable<Buffer>,
  scanner: RecordScanner,
  [from, to]: [number, number],
): AsyncGenerator<Buffer> {
  const recordAt = (chunk: Buffer, offset: number): number => {
    const wanted = offset - source.offsetOf(chunk);
    if (wanted <= 0) return 0;
    if (wanted < chunk.length)
      for (scanner.load(chunk); scanner.next();) if (scanner.start >= wanted) return scanner.start;
    return chunk.length;
  };
  for await (const chunk of chunks) {
    const start = recordAt(chunk, from);
    const end = recordAt(chunk, to);
    if (start < end) yield source.part(chunk, start, end);
    if (end < chunk.length) return;
  }
}

const schema = {
  ...csvSettings,
  allowsBareBreaks: text('newline_possible', {
    label: 'New line possible in fields',
    expects: yesOrNo,
    inject: 'NEWLINE_POSSIBLE',
    about:
      'With Y, a line break ends a record only in its last column, even without an enclosure. The default is Y, or N when running in parallel.',
  }),
};

export default defineStep<typeof schema, undefined, undefined, never, CsvSource>({
  type: 'CsvInput',
  name: 'CSV file input',
  kind: 'source',
  traits: ['has lists replaced by injection', 'has independent copies'],
  summary:
    'Reads a delimited text file. A field reads the column that has its name in the header. Other fields are matched by position.',
  differences: [
    'A header without the delimiter fails the step if several fields are declared, and so does an enclosure that is never closed.',
    ...delimitedDifferences,
    'Empty lines never give a row.',
    'With a header row, an empty file does not stop later files from being read.',
    'CRLF, LF and CR all end a line, whatever the format says.',
    'Parallel copies never split a record that holds a line break.',
  ],
  settings: schema,
  flow: csvFlow,
  effects: csvEffects,
  rejectsOutput: true,
  checkFields: findFileField,
  start: requireFileName,
  layout: csvLayout,
  decoder: csvDecoder,
  create({ settings, step }) {
    async function readFiles(send: SendChunks): Promise<void> {
      const { fields, hasHeader, isParallel, allowsBareBreaks } = settings;
      const names = namesOf(fields);
      const joinsLines = allowsBareBreaks ? /^y$/i.test(allowsBareBreaks) : !isParallel;
      const files = await csvFiles(settings, step);
      const copy = isParallel ? step.copy : 0;
      const copies = isParallel ? step.copies : 1;
      const bytesPerCopy = Math.max(1, Math.round(files.reduce((sum, { file }) => sum + file.size, 0) / copies));

      let bytesBefore = 0;
      for (const { file, name } of files) {
        requireFile(file);
        // This copy's share of all the bytes, as offsets into this file. Text may be longer as UTF-8 than on disk.
        const startOf = (n: number): number => {
          if (n === 0) return 0;
          const offset = n * bytesPerCopy - bytesBefore;
          return n < copies && offset < file.size ? offset : Infinity;
        };
        const range: [number, number] = [startOf(copy), startOf(copy + 1)];
        bytesBefore += file.size;
        if (range[0] === Infinity || range[1] <= 0) continue;

        if (settings.addsToResult) addReadFile(step, file);
        const source = textSource(file, settings.encoding, step);
        await readingText(source, async () => {
          const header = hasHeader ? await readHeader(source, settings) : undefined;
          if (hasHeader && range[0] <= 0) step.counters.input++;
          const columns = header ? columnsOf(names, header.names) : [...names.keys()];
          const minColumns = joinsLines ? (header?.names ?? names).length : 1;
          const scanner = new RecordScanner(settings, minColumns);
          const chunks = source.chunks((bytes) => scanner.wholeRecords(bytes), header?.end);
          await send(
            copies > 1 ? recordsBetween(source, chunks, scanner, range) : chunks,
            { columns, minColumns },
            csvChunkOptions(settings, { file, name }, source),
          );
        });
      }
    }
    return { run: () => step.sendingChunks(readFiles) };
  },
});
